// The workflows of shapes, on data in memory.
#include "diffeo/workflows/shapes.hpp"

#include "diffeo/workflows/distances.hpp"
#include "support/expect.hpp"
#include "support/motions.hpp"

namespace diffeo::workflows::shapes_test {

using test::fails_with;
using test::near;
using test::succeeds;

/// Straight segments from the origin. The distance between two is |sqrt(a) - sqrt(b)|.
Shapes segments(std::initializer_list<double> lengths) {
  std::vector<shape::Curve> curves;
  for (const double length : lengths) curves.emplace_back(Matrix<double>{{0, 0}, {length, 0}});
  return shapes_of(std::move(curves));
}

Shapes flat_images() {
  io::Surfaces set{.names = {"a", "b"}};
  for (const double grey : {0.2, 0.6}) {
    set.surfaces.push_back(*shape::Surface::from_image(Matrix<double>::Constant(8, 8, grey)));
  }
  return {set};
}

TEST(ShapeWorkflows, AlignAndInterpolateCurves) {
  const Shapes pair = segments({1, 9});
  const Result<ShapeAlignment> match = align(pair);
  ASSERT_TRUE(succeeds(match));
  EXPECT_NEAR(std::get<shape::Alignment>(*match).distance, 2, 1e-9);
  EXPECT_NE(std::get<io::Figure>(plot(pair, *match)).svg().find("<svg"), std::string::npos);

  const Result<ShapePath> path = interpolate(pair, {.steps = 3});
  ASSERT_TRUE(succeeds(path));
  EXPECT_NEAR(length(std::get<shape::Interpolation>(*path).curves[1]), 4, 1e-9);
}

TEST(ShapeWorkflows, AlignMotions) {
  const Shapes pair{Motions{{test::small_motion(1), test::small_motion(1, 40, 0.5)}}};
  const Result<ShapeAlignment> match = align(pair);
  ASSERT_TRUE(succeeds(match));
  EXPECT_NEAR(std::get<shape::Alignment>(*match).warp(0.625), 0.5, 0.02);
  EXPECT_TRUE(std::holds_alternative<std::string>(plot(pair, *match, Medium::page)));
}

TEST(ShapeWorkflows, FadeImages) {
  const Shapes pair = flat_images();
  EXPECT_EQ(pair.kind(), "images");
  const Result<ShapePath> path = interpolate(pair, {.path = shape::Path::linear, .steps = 3});
  ASSERT_TRUE(succeeds(path));
  EXPECT_NEAR(image_of(std::get<SurfacePath>(*path).grids[1]).mean(), 0.4, 1e-9);
}

TEST(ShapeWorkflows, WarpsAreInEachFunctionsOwnTime) {
  const Vector<double> t = shape::uniform_times(41);
  const Matrix<double> values = (6 * t.array()).sin();
  const Shapes shapes = shapes_of({{values, 10 + 2 * t.array()}, {values, 4 * t}});
  const Result<Mean> found = mean(shapes);
  ASSERT_TRUE(succeeds(found));
  const io::Table warps = warps_in_time(shapes, *found);
  const Eigen::ArrayXd unit = (warps.times.array() - 5) / 3;
  EXPECT_TRUE(near(warps.values.col(0).array(), 10 + 2 * unit, 1e-6));
  EXPECT_TRUE(near(warps.values.col(1).array(), 4 * unit, 1e-6));
}

TEST(ShapeWorkflows, ShardsMakeUpTheMatrix) {
  const Shapes shapes = segments({1, 4, 16});
  Result<DistanceJob> job = DistanceJob::of(shapes);
  ASSERT_TRUE(succeeds(job));
  const Matrix<double> expected{{0, 1, 3}, {1, 0, 2}, {3, 2, 0}};
  EXPECT_TRUE(near(job->matrix()->values, expected, 1e-9));
  EXPECT_TRUE(near(job->shard({0, 2})->distances, Vector<double>{{1, 2}}, 1e-9));
}

TEST(ShapeWorkflows, OneShapeHasNoMeanAndNoMatrix) {
  EXPECT_TRUE(fails_with(mean(segments({1})), "one shape"));
  EXPECT_TRUE(fails_with(DistanceJob::of(segments({1})), "one shape"));
  EXPECT_TRUE(fails_with(mean(segments({})), "no shapes"));
  EXPECT_TRUE(fails_with(align(segments({1, 2, 3})), "takes two"));
}

TEST(ShapeWorkflows, AnOptionOfAnotherKindIsTheFieldAtFault) {
  EXPECT_EQ(align(segments({1, 2}), {}, {.plain = true}).error().field, "plain");
  EXPECT_EQ(align(flat_images(), {.closed = true}).error().field, "closed");
}

TEST(Choices, GoByName) {
  for (const auto& [word, method] : kMethods) EXPECT_EQ(word, shape::name(method));
  EXPECT_EQ(*chosen("boundary", kBoundaries, "paired"), shape::Boundary::paired);
  EXPECT_EQ(name_in(kBoundaries, std::nullopt), "automatic");
  EXPECT_TRUE(fails_with(chosen("init", kInits, "best"), "one of dp, identity"));
}

}  // namespace diffeo::workflows::shapes_test
