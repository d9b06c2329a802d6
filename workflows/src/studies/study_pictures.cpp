// The pictures of the results in collections.hpp, models.hpp and studies.hpp.
#include <fmt/format.h>

#include <numeric>

#include "diffeo/io/curve_plots.hpp"
#include "diffeo/io/motion_plot.hpp"
#include "diffeo/workflows/models.hpp"
#include "diffeo/workflows/studies.hpp"

namespace diffeo::workflows {
namespace {

constexpr Index kMostPanels = 6;
constexpr io::Color kAlarm{200, 30, 30};

std::vector<Index> first_numbers(Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void add_stick_figures(io::Figure& figure, const Shapes& shapes) {
  const std::span motions(std::get<Motions>(shapes.set).motions);
  const auto shown = motions.first(std::min<std::size_t>(motions.size(), kMostPanels));
  for (io::Panel& panel : io::stick_figures(shown).panels)
    figure.panels.push_back(std::move(panel));
  figure.columns = 1;
}

/// Points in a colour for each class, or in one if there are none.
void scatter_by_class(io::Panel& panel, const Matrix<double>& xy, const Classes& classes) {
  const io::Style plain{.width = xy.rows() > 300 ? 0.8 : 1.4, .opacity = 0.8};
  if (classes.names.empty() || classes.names.size() > 8) {
    panel.points(xy, plain);
    return;
  }
  for (Index c = 0; c < std::ssize(classes.names); ++c) {
    io::Style style = plain;
    style.label = classes.names[c];
    panel.points(xy(classes.members(c), Eigen::seqN(0, 2)), style);
  }
}

Matrix<double> by_row(const Vector<double>& values) {
  Matrix<double> xy(values.size(), 2);
  xy << Vector<double>::LinSpaced(values.size(), 0, static_cast<double>(values.size() - 1)), values;
  return xy;
}

Classes any_classes(const Shapes& shapes) {
  const Result<Classes> classes = classes_of(shapes);
  return classes ? *classes : Classes();
}

void fill_between(io::Panel& panel, const Matrix<double>& one_edge, const Matrix<double>& other,
                  io::Style style) {
  Matrix<double> outline(2 * one_edge.rows(), 2);
  outline << one_edge, other.colwise().reverse();
  panel.polygon(outline, std::move(style));
}

/// A function's band is upright. That of a curve lies across it, as wide as its margins there.
void add_band(io::Panel& panel, const shape::Band& band, io::Color color, std::string label) {
  const Matrix<double> line = io::drawn(band.mean);
  const Index n = line.rows();
  Matrix<double> across = Matrix<double>::Zero(n, 2);
  if (band.mean.dimension() == 1) across.col(1) = band.margins;
  for (Index i = 0; i < n && band.mean.dimension() > 1; ++i) {
    const Eigen::RowVector2d along =
        line.row(std::min(i + 2, n - 1)) - line.row(std::max<Index>(i - 2, 0));
    const Eigen::RowVector2d normal = Eigen::RowVector2d(-along[1], along[0]).normalized();
    across.row(i) =
        normal * (band.mean.dimension() == 2 ? normal.cwiseProduct(band.margins.row(i)).norm()
                                             : band.margins.row(i).maxCoeff());
  }
  fill_between(panel, line - across, line + across, {.color = color, .opacity = 0.25});
  panel.line(line, {.label = std::move(label), .color = color});
}

/// The coordinates in which the groups lie the most margins apart.
std::vector<Index> most_telling(const std::vector<shape::Band>& bands) {
  std::vector<Index> order = first_numbers(bands[0].mean.dimension());
  std::ranges::stable_sort(order, std::greater(), [&](Index j) {
    double apart = 0;
    double margins = 1e-6;
    for (const shape::Band& band : bands) {
      apart += (band.mean.points.col(j) - bands[0].mean.points.col(j)).norm();
      margins += band.margins.col(j).norm();
    }
    return apart / margins;
  });
  order.resize(std::min<std::size_t>(order.size(), kMostPanels));
  return order;
}

/// The deepest curve, the deeper half, the others, and the outliers. The curves share their times.
/// Functions get a box and whiskers: the envelopes of the deeper half, and of all but the outliers.
void add_box_plot(io::Panel& panel, const std::vector<shape::Curve>& curves,
                  const shape::Depth& depth) {
  std::vector<Index> usual = depth.order;
  std::erase_if(usual, [&](Index k) { return depth.outliers[k]; });
  const auto add_deepest = [&](std::size_t count, io::Color color, const std::string& label) {
    Matrix<double> low = io::drawn(curves[usual[0]]);
    Matrix<double> high = low;
    const std::size_t stride = curves[0].dimension() == 1 ? 1 : 1 + count / 100;
    for (std::size_t k = 0; k < count; k += stride) {
      const Matrix<double> line = io::drawn(curves[usual[k]]);
      low = low.cwiseMin(line);
      high = high.cwiseMax(line);
      if (curves[0].dimension() == 1) continue;
      panel.line(line, {.label = k == 0 ? label : "", .color = color, .width = 0.8});
    }
    if (curves[0].dimension() == 1)
      fill_between(panel, low, high, {.label = label, .color = color});
  };
  add_deepest(usual.size(), blend(io::palette(0), io::kWhite, 0.8), "usual");
  add_deepest((curves.size() + 1) / 2, blend(io::palette(0), io::kWhite, 0.4), "deeper half");
  for (std::size_t k = usual.size(); k < curves.size(); ++k) {
    panel.line(io::drawn(curves[depth.order[k]]),
               {.label = k == usual.size() ? "outliers" : "", .color = kAlarm, .width = 1});
  }
  panel.line(io::drawn(curves[usual[0]]), {.label = "median", .color = io::kBlack, .width = 2.2});
}

}  // namespace

Picture plot(const Shapes& shapes, std::string title, Medium medium) {
  io::Figure figure{.title = title};
  if (const auto* set = std::get_if<io::Curves>(&shapes.set); set && !set->curves.empty()) {
    io::add_bundle(figure.add(io::axes_for(set->curves[0], "")), set->curves, false);
  } else if (const auto* some = std::get_if<Motions>(&shapes.set)) {
    const auto shown = std::min<std::size_t>(some->motions.size(), kMostPanels);
    return plot_motions(std::span(some->motions).first(shown), std::move(title), medium);
  }
  return figure;
}

Picture plot(const Shapes& shapes, const Mean& mean, const Modelled& modelled, Medium medium) {
  const shape::ShapeModel& model = modelled.saved.model;
  const auto mode = [&](Index k, int deviations) {
    Matrix<double> scores = Matrix<double>::Zero(1, k + 1);
    scores(0, k) = deviations * model.deviations[k];
    return *generate(modelled.saved, scores);
  };
  if (const auto* found = std::get_if<shape::MotionMean>(&mean)) {
    std::vector<shape::Motion> shown = {found->motion};
    shown[0].name = "mean";
    for (Index k = 0; k < std::min<Index>(model.components(), 3); ++k) {
      for (const int deviations : {-2, 2}) {
        shown.emplace_back(std::get<Motions>(mode(k, deviations).set).motions[0]).name =
            fmt::format("component {}, {:+} sd", k + 1, deviations);
      }
    }
    return plot_motions(shown, fmt::format("Mean of {} motions", shapes.size()), medium);
  }
  auto figure = std::get<io::Figure>(plot(shapes, mean));
  for (Index k = 0; k < std::min(model.components(), kMostPanels); ++k) {
    io::add_mode_panel(figure, k, model.explained[k], [&](int deviations) {
      return std::get<io::Curves>(mode(k, deviations).set).curves[0];
    });
  }
  return figure;
}

io::Figure plot(const Shapes& shapes, const shape::Scored& scored) {
  io::Figure figure{.title = fmt::format("{} shapes in the model", scored.scores.rows())};
  const Classes classes = any_classes(shapes);
  const bool two = scored.scores.cols() > 1;
  scatter_by_class(figure.add({.title = "Scores",
                               .x_label = two ? "component 1" : "row",
                               .y_label = two ? "component 2" : "component 1"}),
                   two ? Matrix<double>(scored.scores.leftCols(2)) : by_row(scored.scores),
                   classes);
  scatter_by_class(figure.add({.title = "Distance to the mean", .x_label = "row"}),
                   by_row(scored.distances), classes);
  return figure;
}

io::Figure plot(const Nearest& found, const Shapes& queries, const Shapes& references) {
  const shape::Neighbours& neighbours = found.neighbours;
  io::Figure figure{.title = "Nearest neighbours"};
  Shapes labelled = queries;
  labelled.labels = found.labels;
  scatter_by_class(figure.add({.title = "Distance to the nearest", .x_label = "query"}),
                   by_row(neighbours.distances.col(0)), any_classes(labelled));
  const auto* asked = std::get_if<io::Curves>(&queries.set);
  if (asked == nullptr) {
    const Result<Shapes> pair = joined(subset(queries, first_numbers(1)),
                                       subset(references, {neighbours.indices.data(), 1}));
    if (pair) add_stick_figures(figure, *pair);
    return figure;
  }
  const Index count = std::ssize(asked->curves);
  for (Index k = 0, shown = std::min(count, kMostPanels - 1); k < shown; ++k) {
    const Index i = k * count / shown;
    const Index j = neighbours.indices(i, 0);
    const std::string label = found.labels.empty() ? "" : ": " + found.labels[i];
    figure.add(io::axes_for(asked->curves[i], fmt::format("Query {}{}", i, label)))
        .line(io::drawn(asked->curves[i]), {.label = "query"})
        .line(io::drawn(std::get<io::Curves>(references.set).curves[j]),
              {.label = fmt::format("reference {}", j), .width = 1});
  }
  return figure;
}

io::Figure plot(const Clusters& clusters, const Shapes& shapes) {
  const shape::KMeans& found = clusters.found;
  io::Figure figure{.title = fmt::format("{} clusters, with silhouette {:.2f}",
                                         clusters.means.size(), found.silhouette)};
  if (const auto* means = std::get_if<io::Curves>(&clusters.means.set)) {
    for (Index c = 0; c < std::min<Index>(std::ssize(means->curves), 24); ++c) {
      const std::vector<Index> members = Classes{.numbers = found.clusters}.members(c);
      io::Panel& panel = figure.add(
          io::axes_for(means->curves[c], fmt::format("Cluster {}, of {}", c, members.size())));
      io::add_bundle(panel, std::get<io::Curves>(subset(shapes, members).set).curves, false);
      panel.line(io::drawn(means->curves[c]), {.label = "mean", .color = io::kBlack, .width = 2.2});
    }
  } else {
    add_stick_figures(figure, clusters.means);
  }
  if (found.silhouettes.empty()) return figure;
  Matrix<double> xy =
      by_row(ConstVectorMap<double>(found.silhouettes.data(), std::ssize(found.silhouettes)));
  xy.col(0).array() += 2;
  figure.add({.title = "Silhouette", .x_label = "clusters"})
      .line(xy)
      .points(xy, {.color = io::palette(0)});
  return figure;
}

io::Figure plot(const Compared& compared) {
  const std::vector<shape::Band>& bands = compared.bands;
  io::Figure figure{.title = fmt::format("Means with 95 % bands; p = {:.2g}, R² = {:.2g}",
                                         compared.test.whole.p_value, compared.test.whole.size)};
  const auto add_groups = [&](io::Axes axes, const auto& band_of) {
    io::Panel& panel = figure.add(std::move(axes));
    for (Index g = 0; g < std::ssize(bands); ++g) {
      add_band(panel, band_of(bands[g]), io::palette(g), g < 12 ? compared.groups.names[g] : "");
    }
  };
  if (!compared.over_time || bands[0].mean.dimension() == 1) {
    io::Axes axes = io::axes_for(bands[0].mean, "");
    axes.width = 640;
    axes.height = 440;
    add_groups(axes, std::identity());
    return figure;
  }
  for (const Index j : most_telling(bands)) {
    add_groups(
        {.title = compared.columns.coordinates[j], .x_label = "time", .y_label = "degrees"},
        [&](const shape::Band& band) {
          return shape::Band{{band.mean.points.col(j), band.mean.times}, band.margins.col(j)};
        });
  }
  return figure;
}

Result<io::Figure> plot(const Outliers& found, const Shapes& shapes,
                        const shape::AlignOptions& options) {
  const auto& [amplitude, phase] = found.depths;
  const Index count = amplitude.depths.size();
  io::Figure figure{.title = fmt::format("Elastic box plot of {} shapes", count)};
  Matrix<double> xy(count, 2);
  xy << amplitude.depths, phase.depths;
  Classes verdicts{.names = {"usual", "outlier"}};
  for (Index k = 0; k < count; ++k) verdicts.numbers.push_back(found.is_outlier(k) ? 1 : 0);
  scatter_by_class(figure.add({.title = "Depths", .x_label = "amplitude", .y_label = "phase"}), xy,
                   verdicts);

  const auto* set = std::get_if<io::Curves>(&shapes.set);
  const Vector<double> times = shape::uniform_times(101);
  std::vector<shape::Curve> aligned;
  std::vector<shape::Curve> warps;
  for (Index k = 0; k < count; ++k) {
    DIFFEO_ASSIGN(const ShapeAlignment result,
                  align(subset(shapes, std::array{found.median(), k}), options));
    const auto& match = std::get<shape::Alignment>(result);
    warps.emplace_back(evaluate(match.warp, times).array() - match.warp.start(), times);
    if (set == nullptr) continue;
    const shape::Curve& median = set->curves[found.median()];
    shape::Curve& curve = aligned.emplace_back(shape::aligned_curve(median, set->curves[k], match));
    if (curve.dimension() > 1) curve.points.rowwise() -= curve.points.colwise().mean().eval();
    if (options.closed) curve = close_curve(curve);
  }
  if (set != nullptr) {
    add_box_plot(figure.add(io::axes_for(aligned[0], "Amplitude")), aligned, amplitude);
  }
  if (found.phase_counts) {
    add_box_plot(figure.add({.title = "Phase", .x_label = "time of the median"}), warps, phase);
  }
  if (set == nullptr) {
    add_stick_figures(figure, subset(shapes, std::array{found.median(), amplitude.order.back()}));
  }
  return figure;
}

}  // namespace diffeo::workflows
