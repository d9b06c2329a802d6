/// @file
/// Shape models of curves, functions and motions: from a mean, to scores, and back to shapes.
///
///     DIFFEO_ASSIGN(const Modelled growth, fit_model(children, found_mean, {.components = 3}));
///     DIFFEO_ASSIGN(const shape::Scored scored, project(growth.saved, other_children));
///     DIFFEO_ASSIGN(const Shapes rebuilt, generate(growth.saved, scored.scores));
#pragma once

#include "diffeo/io/shape_model.hpp"
#include "diffeo/workflows/shapes.hpp"

namespace diffeo::workflows {

struct Modelled {
  io::SavedShapeModel saved;
  shape::Scored scored;  ///< Of the shapes that it was fitted to.
};

/// Whether the shapes can have so many components, which is best known before their mean is found.
Result<void> check_components(const Shapes& shapes, Index components);

/// `mean` is that of these shapes, with the same `options.align`. The model keeps the smoothing,
/// penalty and band that the mean chose, so that new shapes are treated as these were.
Result<Modelled> fit_model(const Shapes& shapes, const Mean& mean,
                           shape::ModelOptions options = {});

/// Of `options`, only the threads and the progress callback count.
Result<shape::Scored> project(const io::SavedShapeModel& saved, const Shapes& shapes,
                              const shape::PairOptions& options = {});

/// A shape for each row, on the mean's samples. Components past the last column get the score 0.
Result<Shapes> generate(const io::SavedShapeModel& saved, const Matrix<double>& scores);

/// The columns component_1, component_2, ... of a table, or else all its columns.
Result<Matrix<double>> read_scores(const Path& path);

/// The mean's picture, with the first modes at one and two standard deviations.
Picture plot(const Shapes& shapes, const Mean& mean, const Modelled& modelled,
             Medium medium = Medium::figure);
/// The first two scores, and each shape's distance to the mean.
io::Figure plot(const Shapes& shapes, const shape::Scored& scored);

inline constexpr Choice<std::optional<shape::Pca>> kPcas[] = {{"automatic", std::nullopt},
                                                              {"amplitude", shape::Pca::amplitude},
                                                              {"phase", shape::Pca::phase},
                                                              {"joint", shape::Pca::joint}};

}  // namespace diffeo::workflows
