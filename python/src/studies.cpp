// Many shapes: distances, neighbours, clusters, tests, outliers and shape models.
#include "diffeo/core/range.hpp"
#include "diffeo/workflows/distances.hpp"
#include "shape_call.hpp"

namespace diffeo::python {
namespace {

/// The first few shapes are `queries`, or none is.
workflows::DistanceJob job_of(ShapeCall<NoSettings>& call, Index queries) {
  Words settings = call.typed().settings_but({"--threads"});
  settings.insert(settings.begin(), "--version " DIFFEO_VERSION);
  return call.run([&] {
    return workflows::DistanceJob::of(call.shapes(), call.align(), call.surface(), settings,
                                      queries);
  });
}

nb::object all_distances(HeldShapes held, Index queries, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords);
  workflows::DistanceJob job = job_of(call, queries);
  return to_python(call.run([&] { return job.matrix(); }).values);
}

/// It is also written to `path`, if there is one.
nb::object shard_of(HeldShapes held, Index queries, Index index, Index count,
                    const std::optional<Path>& path, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords);
  take(check_range("count", count, {.at_least = 1, .at_most = io::kMaxShards}));
  if (path) take(workflows::check_format(*path, ".shard", "a shard"));
  workflows::DistanceJob job = job_of(call, queries);
  io::ShardFile file = call.run([&] { return job.shard({index, count}); });
  if (path) take(io::write_shard(*path, file));
  return to_python(std::move(file.distances));
}

/// Finds what a shard would refuse, before any is sent away, and counts the pairs.
Index count_pairs(HeldShapes held, Index queries, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords);
  job_of(call, queries);
  return shape::pair_count({call.shapes().size(), queries});
}

nb::object place_shards(Index shapes, Index queries, const nb::list& shards) {
  const shape::Pairs pairs(shapes, queries);
  Matrix<double> matrix = Matrix<double>::Zero(pairs.rows(), pairs.columns());
  const auto count = static_cast<Index>(shards.size());
  for (Index k = 0; k < count; ++k) {
    take(shape::place_shard(matrix, {k, count}, vector_from(shards[k]), queries));
  }
  return to_python(std::move(matrix));
}

nb::object nearest_to(const Optional& asked, HeldShapes held, const nb::dict& keywords) {
  ShapeCall<workflows::NearestSettings> call(held, keywords);
  const Shapes& references = call.shapes();
  const Shapes& queries = asked ? nb::cast<const Shapes&>(call.fields.keep(*asked)) : references;
  const shape::NearestOptions search{call.align(), call.own().count, !call.own().all_pairs};
  const workflows::Nearest& found = call.kept([&] {
    return asked ? nearest(queries, references, search, call.own().view)
                 : nearest_others(references, search, call.own().view);
  });
  call.fields.picture = [&](workflows::Medium) {
    return as_picture(plot(found, queries, references));
  };
  if (!found.labels.empty()) call.fields.add("labels", found.labels);
  return call.fields.add("indices", found.neighbours.indices)
      .add("distances", found.neighbours.distances)
      .add("alignments", found.neighbours.alignments)
      .add("leave_one_out_accuracy", found.leave_one_out)
      .add("accuracy", found.accuracy)
      .add("table", [&] { return table_of(found, queries, references); })
      .as("Neighbours");
}

nb::object clusters_of(HeldShapes held, Index count, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords, true);
  const Shapes& shapes = call.shapes();
  const auto options = workflows::with_rounds(shape::KMeansOptions{call.align(), count});
  const workflows::Clusters& result = call.kept([&] { return k_means(shapes, options); });
  call.fields.picture = [&](workflows::Medium) { return as_picture(plot(result, shapes)); };
  call.add_shared_frames(result.shared);
  return call.fields.add("clusters", result.found.clusters)
      .add("means", result.means)
      .add("distances", result.found.distances)
      .add("silhouette", result.found.silhouette)
      .add("silhouettes", result.found.silhouettes)
      .add("iterations", result.found.iterations)
      .add("converged", result.found.converged)
      .add("table", [&] { return table_of(result, shapes); })
      .as("ShapeClusters");
}

nb::object compare_groups(HeldShapes held, const nb::dict& keywords) {
  ShapeCall<shape::CompareOptions> call(held, keywords, true);
  const auto mean = workflows::mean_options(call.typed(), call.align());
  const workflows::Compared& found =
      call.kept([&] { return compare(call.shapes(), mean, call.configured(call.own())); });
  nb::dict parts;
  for (std::size_t p = 0; p < found.parts.size(); ++p) {
    parts[to_python(found.parts[p])] =
        make("Effect", found.test.parts[p].p_value, found.test.parts[p].size);
  }
  call.fields.picture = [&](workflows::Medium) { return as_picture(plot(found)); };
  call.add_shared_frames(found.shared);
  return call.fields.add("p_value", found.test.whole.p_value)
      .add("effect_size", found.test.whole.size)
      .add("parts", nb::object(parts))
      .add("groups", found.groups.names)
      .add("table", [&] { return table_of(found); })
      .as("Comparison");
}

nb::object outliers_of(HeldShapes held, const nb::dict& keywords) {
  ShapeCall<NoSettings> call(held, keywords);
  const Shapes& shapes = call.shapes();
  const workflows::Outliers& found = call.kept([&] { return outliers(shapes, call.align()); });
  std::vector<Index> rows;
  for (Index k = 0; k < found.depths.amplitude.depths.size(); ++k) {
    if (found.is_outlier(k)) rows.push_back(k);
  }
  call.align().progress = nullptr;  // The plot outlives the call.
  call.fields.picture = [&, options = call.align()](workflows::Medium) {
    return as_picture(plot(found, shapes, options));
  };
  call.add_shared_frames(found.shared);
  return call.fields.add("outliers", std::move(rows))
      .add("median", found.median())
      .add("amplitude_depth", found.depths.amplitude.depths)
      .add("phase_depth", found.depths.phase.depths)
      .add("table", [&] { return table_of(found, shapes); })
      .as("Outliers");
}

nb::object project_shapes(const io::SavedShapeModel& saved, HeldShapes held,
                          const nb::dict& keywords) {
  Call<NoSettings> call(keywords);
  Fields fields;
  fields.keep(nb::borrow(held.h));
  const Shapes& shapes = *held.p;
  const shape::Scored& scored = fields.keep(
      call.run([&] { return project(saved, shapes, call.configured(shape::PairOptions())); }));
  fields.picture = [&](workflows::Medium) { return as_picture(plot(shapes, scored)); };
  return fields.add("scores", scored.scores)
      .add("distances", scored.distances)
      .add("table", [&] { return score_table(shapes, scored.scores); })
      .as("Projection");
}

nb::object describe_shape_model(const io::SavedShapeModel& saved) {
  const shape::ShapeModel& model = saved.model;
  nb::dict facts;
  const auto* curve = std::get_if<io::MeanCurve>(&saved.mean);
  facts["mean"] = curve != nullptr ? to_python(curve->curve)
                                   : to_python(std::get<io::MeanMotion>(saved.mean).motion);
  facts["components"] = model.components();
  facts["pca"] = to_python(name_in(workflows::kPcas, model.pca));
  facts["deviations"] = to_python(model.deviations);
  facts["explained"] = to_python(model.explained);
  facts["total_variance"] = model.variance;
  return facts;
}

void bind_shape_models(nb::module_& module) {
  const auto generate = [](const io::SavedShapeModel& self, nb::handle scores) {
    const Matrix<double> rows = matrix_from(scores);
    return released([&] { return workflows::generate(self, rows); });
  };
  const auto random_scores = [](const io::SavedShapeModel& self, Index count,
                                const nb::dict& keywords) {
    const Call<NoSettings> call(keywords);
    take(check_range("count", count, {.at_least = 1, .at_most = 1e6}));
    return to_python(shape::random_scores(self.model, count, call.seed));
  };
  nb::class_<io::SavedShapeModel>(module, "ShapeModel")
      .def("facts", describe_shape_model)
      .def("project", project_shapes)
      .def("generate", generate)
      .def("random_scores", random_scores);
}

}  // namespace

void bind_studies(nb::module_& module) {
  module.def("distances", all_distances);
  module.def("shard", shard_of);
  module.def("count_pairs", count_pairs);
  module.def("place_shards", place_shards);
  define<ShapeSettings<workflows::NearestSettings>>(module, "nearest", nearest_to);
  module.def("k_means", clusters_of);
  define<ShapeSettings<shape::CompareOptions>>(module, "compare", compare_groups);
  module.def("outliers", outliers_of);
  bind_shape_models(module);
}

}  // namespace diffeo::python
