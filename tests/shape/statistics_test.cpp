// Distance matrices, paths between curves, means and their components.
#include <algorithm>
#include <vector>

#include "diffeo/shape/elastic/energy.hpp"
#include "diffeo/shape/statistics/distances.hpp"
#include "diffeo/shape/statistics/interpolate.hpp"
#include "diffeo/shape/statistics/mean.hpp"
#include "shape/curves.hpp"
#include "support/expect.hpp"

namespace diffeo::shape::statistics_test {

using test::fails_with;
using test::near;
using test::succeeds;

AlignOptions outline_options() { return {.closed = true, .rotation = true, .scale = true}; }

std::vector<Curve> random_loops(int count, Random& random) {
  std::vector<Curve> loops(count);
  for (Curve& loop : loops) loop = test::random_loop(48 + random.below(5), 2, random);
  return loops;
}

Curve bump(double centre, double height) {
  const Vector<double> years = Vector<double>::LinSpaced(81, 2000, 2020);
  return {5 + height * (-(years.array() - centre).square() / 4).exp(), years};
}

/// Eight peaks a tenth apart, each of a random height and moved by `shift`.
Curve spectrum(double shift, double spread, Random& random) {
  const Vector<double> t = uniform_times(301);
  Vector<double> values = Vector<double>::Zero(t.size());
  for (int peak = 1; peak <= 8; ++peak) {
    const double height = std::exp(spread * random.normal() + 0.5 * (peak % 3));
    values.array() += height * (-((t.array() - 0.1 * peak - shift) / 0.012).square()).exp();
  }
  return {values, t};
}

TEST(Mean, MatchesEachPeakOfSpectraWithItselfWhateverItsHeight) {
  Random random(1);
  std::vector<Curve> spectra(16);
  for (Curve& one : spectra) one = spectrum(random.uniform(-0.01, 0.01), 0.8, random);
  const auto farthest_peak = [](const CurveMean& mean) {
    const Vector<double> peaks = Vector<double>::LinSpaced(8, 0.1, 0.8);
    double most = 0;
    for (const Alignment& match : mean.matches) {
      most = std::max(most, (evaluate(match.warp, peaks) - peaks).cwiseAbs().maxCoeff());
    }
    return most;
  };
  const auto mean = karcher_mean(spectra);
  ASSERT_TRUE(succeeds(mean));
  EXPECT_LT(farthest_peak(*mean), 0.03);
  EXPECT_GT(farthest_peak(*karcher_mean(spectra, {.find_band = false})), 0.07);
}

TEST(Mean, FollowsOneSpectrumThatIsTrulyFarOff) {
  Random random(2);
  std::vector<Curve> spectra(16);
  for (Curve& one : spectra) one = spectrum(random.uniform(-0.005, 0.005), 0.2, random);
  spectra[5] = spectrum(0.14, 0.2, random);
  const auto mean = karcher_mean(spectra);
  ASSERT_TRUE(succeeds(mean));
  EXPECT_NEAR(mean->matches[5].warp(0.4) - mean->matches[0].warp(0.4), 0.14, 0.03);
}

TEST(Distances, AreThoseOfAlignForAnyThreadsAndShards) {
  Random random(1);
  const std::vector<Curve> loops = random_loops(5, random);
  AlignOptions options = outline_options();
  options.threads = 2;
  const auto matrix = distance_matrix(loops, options);
  ASSERT_TRUE(succeeds(matrix));
  EXPECT_EQ((*matrix)(3, 1), align(loops[1], loops[3], options)->distance);
  EXPECT_TRUE(matrix->diagonal().isZero(0));

  options.threads = 1;
  Matrix<double> merged = Matrix<double>::Zero(5, 5);
  for (Index k = 0; k < 3; ++k) {
    ASSERT_TRUE(succeeds(place_shard(merged, {k, 3}, *distance_shard(loops, {k, 3}, options))));
  }
  EXPECT_TRUE(near(merged, *matrix, 0));
}

TEST(Distances, VisitEveryPairOfAnyKindOfShape) {
  const auto code = [](Index i, Index j) -> Result<double> { return 1000.0 * i + j; };
  const Matrix<double> matrix = *distance_matrix(70, code);
  for (Index j = 0; j < 70; ++j) {
    for (Index i = 0; i < j; ++i) ASSERT_EQ(matrix(j, i), 1000 * i + j);
  }
  EXPECT_EQ(distance_shard(3, code, {7, 8})->size(), 0);
  EXPECT_EQ(distance_matrix(1, code)->size(), 1);
}

TEST(Distances, ReportWhatWentWrong) {
  const auto distance = [](Index i, Index j) -> Result<double> {
    if (i == 2 && j == 4) return fail("no overlap");
    return 1.0;
  };
  EXPECT_TRUE(fails_with(distance_matrix(6, distance), "shapes 2 and 4: no overlap"));
  EXPECT_TRUE(fails_with(distance_matrix(kMaxShapes + 1, distance), "50001 shapes"));
  EXPECT_TRUE(fails_with(distance_shard(4, distance, {2, 2}), "2/2"));
  const auto stop = [](const Progress&) { return false; };
  EXPECT_TRUE(
      fails_with(distance_matrix(4, distance, {.threads = 1, .progress = stop}), "stopped"));
  Matrix<double> matrix(4, 4);
  EXPECT_TRUE(fails_with(place_shard(matrix, {0, 2}, Vector<double>::Zero(2)), "3 pairs"));
  const std::vector<Curve> mixed = {Matrix<double>::Identity(3, 2), Matrix<double>::Identity(3, 3)};
  EXPECT_TRUE(fails_with(distance_matrix(mixed), "shape 1: its points have 3"));
}

TEST(Geodesic, IsAsLongAsTheDistanceAndEvenlyPaced) {
  Random random(2);
  const Curve a = test::random_loop(40, 2, random);
  const Curve b = test::random_loop(33, 2, random);
  const auto path = interpolate(a, b, {.steps = 5});
  ASSERT_TRUE(succeeds(path));
  const double distance = path->match.distance;
  const Geodesic line = geodesic(srv(a), srv(b), path->match.warp);
  EXPECT_TRUE(succeeds(validate(line.at(0.3), "the point")));
  EXPECT_NEAR((line.from.vectors - line.to.vectors).norm(), distance, 1e-9);
  for (int k = 0; k < 4; ++k) {
    const double step = energy(srv(path->curves[k]), srv(path->curves[k + 1]), {});
    EXPECT_NEAR(std::sqrt(step), distance / 4, 1e-5);
  }
}

TEST(Interpolate, EndsAtTheInputsAndStaysClosed) {
  Random random(3);
  for (int bits = 0; bits < 24; ++bits) {
    const Index dimension = 2 + bits % 5 / 4;
    const Curve a = test::random_loop(20, dimension, random);
    const Curve b = (3 * test::randomly_turned(test::random_loop(25, dimension, random), random)
                             .points.array() +
                     9)
                        .matrix();
    const AlignOptions options{
        .closed = (bits & 1) != 0, .rotation = (bits & 2) != 0, .scale = (bits & 4) != 0};
    const auto path =
        interpolate(a, b, {.align = options, .path = static_cast<Path>(bits / 8), .steps = 4});
    ASSERT_TRUE(succeeds(path));
    for (const auto& [input, end] :
         {std::pair(a, path->curves.front()), {b, path->curves.back()}}) {
      for (const auto& point : input.points.rowwise()) {
        ASSERT_LT((end.points.rowwise() - point).rowwise().norm().minCoeff(), 1e-7) << bits;
      }
      EXPECT_NEAR(length(end), length(options.closed ? close_curve(input) : input), 1e-7) << bits;
    }
    for (const Curve& curve : path->curves) EXPECT_EQ(repeats_first_point(curve), options.closed);
  }
}

TEST(Interpolate, ClosesTheGeodesicWithoutAJump) {
  Random random(4);
  const std::vector<Curve> loops = random_loops(2, random);
  const auto path =
      interpolate(loops[0], loops[1], {.align = outline_options(), .steps = 3, .hold_pose = true});
  // On the sphere the length stays that of A; forcing the last point home would change it.
  EXPECT_NEAR(length(path->curves[1]), length(close_curve(loops[0])), 1e-10);
  const double half = align(loops[0], path->curves[1], outline_options())->distance;
  EXPECT_NEAR(half, path->match.distance / 2, 0.05 * half);
}

TEST(Interpolate, MovesAPeakRatherThanFadingIt) {
  const auto middle = [](Path path) {
    return interpolate(bump(2006, 1), bump(2014, 1), {.path = path, .steps = 3})->curves[1];
  };
  const Curve moved = middle(Path::geodesic);
  ASSERT_TRUE(succeeds(validate(moved, "the middle")));
  Index peak = 0;
  EXPECT_NEAR(moved.points.col(0).maxCoeff(&peak), 6, 1e-3);
  EXPECT_NEAR(moved.times[peak], 2010, 0.01);
  EXPECT_NEAR(middle(Path::linear).points.maxCoeff(), 5.5, 1e-3);
  EXPECT_TRUE(fails_with(interpolate(moved, moved, {.steps = 1}), "steps is 1"));
}

TEST(Mean, OfParallelSegmentsAveragesTheRootsOfTheirLengths) {
  const std::vector<Curve> segments = {Matrix<double>{{0, 0}, {1, 0}},
                                       Matrix<double>{{0, 0}, {9, 0}}};
  const auto mean = karcher_mean(segments, {.components = 1});
  ASSERT_TRUE(succeeds(mean));
  EXPECT_NEAR(length(mean->curve), 4, 1e-12);
  EXPECT_NEAR(mean->variance, 1, 1e-12);
  EXPECT_TRUE(mean->converged);
  EXPECT_NEAR(mean->components.explained[0], 1, 1e-12);
  EXPECT_NEAR(length(mode_curve(*mean, 0, std::sqrt(0.5))), 9, 1e-12);
}

TEST(Mean, OfCopiesOfOneOutlineIsThatOutline) {
  Random random(5);
  const Curve loop = test::random_loop(50, 2, random);
  const std::vector<Curve> copies = {loop, 2 * reversed(loop).points,
                                     test::randomly_turned(test::restarted(loop, 9), random)};
  const auto mean = karcher_mean(copies, {.align = outline_options()});
  EXPECT_LT(mean->variance, 1e-12);
  EXPECT_NEAR(length(mean->curve), length(close_curve(loop)) * 4 / 3, 1e-9);
  for (const Curve& aligned : mean->aligned)
    EXPECT_TRUE(near(aligned.points, mean->curve.points, 1e-6));
}

TEST(Mean, IsClosedIndependentOfOrderAndBetterThanAnyInput) {
  Random random(6);
  std::vector<Curve> loops = random_loops(5, random);
  MeanOptions options{.align = outline_options(), .components = 4};
  const auto mean = karcher_mean(loops, options);
  ASSERT_TRUE(succeeds(mean));
  EXPECT_LT(differences_of_srv(mean->sequence.vectors).colwise().sum().norm(), 1e-12);
  EXPECT_LT(differences_of_srv(mode_sequence(*mean, 0, 2).vectors).colwise().sum().norm(), 1e-12);
  const Matrix<double> distances = *distance_matrix(loops, options.align);
  EXPECT_LT(mean->variance, 0.8 * distances.colwise().squaredNorm().minCoeff() / 5);
  double squares = 0;
  for (const Curve& loop : loops)
    squares += std::pow(align(mean->curve, loop, options.align)->distance, 2);
  EXPECT_NEAR(mean->variance, squares / 5, 5e-3 * mean->variance);

  const Components& components = mean->components;
  EXPECT_LT(components.explained.sum(), 1);
  EXPECT_NEAR(components.explained[1] * components.variance,
              components.scores.col(1).squaredNorm() / 5, 1e-12);
  EXPECT_NEAR(components.variance, mean->variance, 0.05 * mean->variance);
  EXPECT_TRUE(
      std::is_sorted(components.explained.begin(), components.explained.end(), std::greater()));
  EXPECT_NEAR(components.directions[0].cwiseProduct(components.directions[1]).sum(), 0, 1e-10);
  EXPECT_NEAR(components.directions[0].cwiseProduct(mean->sequence.vectors).sum(), 0, 1e-10);

  std::rotate(loops.begin(), loops.begin() + 2, loops.end());
  options.align.threads = 1;
  EXPECT_TRUE(near(karcher_mean(loops, options)->curve.points, mean->curve.points, 0));
}

TEST(Mean, OfFunctionsKeepsUnitsAndCentresTheWarps) {
  const std::vector<Curve> bumps = {bump(2007, 1), bump(2008, 1), bump(2009, 1), bump(2014, 1)};
  const auto mean = karcher_mean(bumps);
  ASSERT_TRUE(succeeds(mean));
  EXPECT_TRUE(near(mean->curve.times, bumps[0].times, 0));
  Index peak = 0;
  EXPECT_NEAR(mean->curve.points.col(0).maxCoeff(&peak), 6, 0.02);
  EXPECT_NEAR(mean->curve.points.minCoeff(), 5, 0.02);
  EXPECT_NEAR(mean->curve.times[peak], 2009.5, 0.26);
  for (const double t : {0.35, 0.4, 0.45, 0.5, 0.55, 0.6}) {
    double sum = 0;
    for (const Alignment& match : mean->matches) sum += match.warp(t);
    EXPECT_NEAR(sum / 4, t, 0.015);
  }
}

Curve function_of(std::initializer_list<double> values, std::initializer_list<double> times = {}) {
  return {ConstVectorMap<double>(values.begin(), std::ssize(values)),
          ConstVectorMap<double>(times.begin(), std::ssize(times))};
}

TEST(Mean, OfOneShapeOnAnyClocksIsThatShape) {
  Random random(8);
  for (int trial = 0; trial < 12; ++trial) {
    const Curve shape = random.normal<double>(7, 1 + trial % 2);
    std::vector<Curve> copies;
    for (int k = 0; k < 3; ++k) {
      // Pauses, which leave the number of samples the same, and in half the trials uneven times.
      std::vector<Index> rows = {0, 1, 2, 3, 4, 5, 6};
      for (int pause = 0; pause < 5; ++pause) rows.push_back(static_cast<Index>(random.below(7)));
      std::ranges::sort(rows);
      Curve& copy = copies.emplace_back(shape.points(rows, Eigen::seqN(0, shape.dimension())));
      if (trial % 4 < 2) continue;
      copy.times.setZero(12);
      for (Index i = 1; i < 12; ++i) copy.times[i] = copy.times[i - 1] + random.uniform(0.1, 5);
    }
    const auto mean = karcher_mean(copies);
    EXPECT_TRUE(mean->converged) << trial;
    EXPECT_LT(mean->variance, 1e-9) << trial;
    EXPECT_LT(align(mean->curve, shape)->distance, 1e-4) << trial;
    EXPECT_TRUE(near(mean->curve.points.row(0), shape.points.row(0), 1e-6)) << trial;
  }
}

TEST(Mean, IsTimedByTheKarcherMeanOfTheWarps) {
  const std::vector<Curve> clocks = {function_of({0, 4, 0}, {0, 1, 10}),
                                     function_of({0, 4, 0}, {0, 9, 10}),
                                     function_of({0, 4, 0}, {0, 1, 10})};
  const double rise = std::pow(1 + 3 + 1, 2);
  const double fall = std::pow(3 + 1 + 3, 2);
  const double time = karcher_mean(clocks)->curve.times[1];
  EXPECT_NEAR(time, 10 * rise / (rise + fall), 0.15);  // The plain average is 3.67.
}

TEST(Mean, OfFunctionsKeepsTheirBaseline) {
  // Each falls back in two stages of its own, so the roots of the falls average to less.
  for (const double offset : {0.0, 100.0}) {
    std::vector<Curve> peaks = {
        function_of({0, 0, 100, 1, 3, 0, 0}), function_of({0, 0, 100, 97, 99, 0, 0}),
        function_of({0, 0, 100, 50, 52, 0, 0}), function_of({0, 0, 40, 10, 90, 0, 0})};
    peaks[1].points.array() += offset;
    const auto mean = karcher_mean(peaks);
    EXPECT_NEAR(mean->curve.points(0), mean->curve.points(6), 1e-6);
    EXPECT_GE(mean->curve.points.minCoeff(), -1e-6);
    EXPECT_LE(mean->curve.points.maxCoeff(), 100 + offset + 1e-6);
    EXPECT_TRUE(std::is_sorted(mean->history.begin() + 1, mean->history.end(), std::greater()));
  }
}

/// Its variances are given in advance.
struct Scripted {
  struct Estimate {
    double variance = 0;
    double cost = 0;
  };
  static Result<Estimate> start() { return Estimate{9, 9}; }
  Result<Estimate> advance(const Estimate&, double) const {
    const double variance = variances[std::min(calls++, variances.size() - 1)];
    return Estimate{variance, variance};
  }
  static Result<bool> confirm(Estimate&) { return true; }

  std::vector<double> variances;
  mutable std::size_t calls = 0;
};

TEST(KarcherLoop, NeverCallsARiseConvergence) {
  KarcherReport rising;
  EXPECT_EQ(karcher_loop(Scripted{{5, 4, 4.5}}, {}, rising)->variance, 4);
  EXPECT_FALSE(rising.converged);
  KarcherReport recovering;
  EXPECT_EQ(karcher_loop(Scripted{{5, 4, 4.5, 3}}, {}, recovering)->variance, 3);
  EXPECT_TRUE(recovering.converged);
}

TEST(Components, ExplainOnlyTheirPartOfTheWholeVariance) {
  // Two have a second peak, which the mean has no match for.
  const std::vector<Curve> functions = {
      function_of({0, 1, 2, 1, 0.5, 0}), function_of({0, 1, 2.1, 1, 0.5, 0}),
      function_of({0, 1, 1.9, 1, 0.5, 0}), function_of({0, 1, 2, 0, 1, 0}),
      function_of({0, 1, 2, 0, 1, 0})};
  const auto mean = karcher_mean(functions, {.components = 4});
  const Components& components = mean->components;
  EXPECT_NEAR(components.variance, mean->variance, 0.02 * mean->variance);
  EXPECT_NEAR(components.explained[0] * components.variance,
              components.scores.col(0).squaredNorm() / 5, 1e-12);
}

TEST(Components, TellTheLevelsOfFunctionsApart) {
  const std::vector<Curve> levels = {function_of({0, 1, 0}), function_of({10, 11, 10}),
                                     function_of({20, 21, 20})};
  const auto mean = karcher_mean(levels, {.components = 1});
  EXPECT_NEAR(mean->components.explained[0], 1, 1e-9);
  EXPECT_LT(mean->components.scores(0), mean->components.scores(1) - 1);
  EXPECT_TRUE(near(mode_curve(*mean, 0, 1).points, levels[2].points, 1e-9));
}

TEST(Mean, OfFunctionsDropsASmallWiggleThatMostLack) {
  // All fall, but three of the seven first rise a little. One of those is the first guess.
  const Eigen::ArrayXd t = uniform_times(21);
  Eigen::ArrayXd late = 1 - ((t - 0.2) / 0.8).max(0);
  late.head(4) -= Eigen::Array4d(0.01, 0.0075, 0.005, 0.0025);
  std::vector<Curve> falls;
  for (int k = 0; k < 7; ++k) {
    const Eigen::ArrayXd fall = k < 3 ? late : 1 - t.pow(k < 5 ? 0.6 : 3);
    falls.emplace_back((1 + 3 * (k % 3)) * fall.matrix());
  }
  const Vector<double> mean = karcher_mean(falls)->curve.points;
  EXPECT_LT((mean.tail(20) - mean.head(20)).maxCoeff(), 1e-9);
}

TEST(Mean, HasTheSameLeadingComponentsHoweverManyAreAskedFor) {
  Random random(7);
  std::vector<Sequence> steps(80);
  for (Sequence& step : steps) {
    step = {1 + 0.1 * random.normal<double>(1, 90).array(), uniform_times(2)};
    step.vectors(0, 0) += 3 * random.uniform(-1, 1);
  }
  const Components one = karcher_mean(steps, {.components = 1})->components;
  const Components many = karcher_mean(steps, {.components = 40})->components;
  EXPECT_TRUE(near(one.directions[0], many.directions[0], 1e-9));
  EXPECT_TRUE(near(one.scores, many.scores.leftCols(1), 1e-9));
}

TEST(Mean, RefusesWhatItCannotDo) {
  const std::vector<Curve> bumps = {bump(2007, 1), bump(2008, 2)};
  EXPECT_TRUE(fails_with(karcher_mean(std::vector<Curve>{}), "no shapes"));
  EXPECT_TRUE(fails_with(karcher_mean(bumps, {.components = 2}), "components is 2"));
  EXPECT_TRUE(fails_with(karcher_mean(bumps, {.align = {.transform = Transform::q}}), "needs srv"));
}

}  // namespace diffeo::shape::statistics_test
