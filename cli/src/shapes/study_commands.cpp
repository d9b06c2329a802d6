// diffeo nearest, kmeans, compare and outliers.
#include <fmt/format.h>

#include "diffeo/io/text.hpp"
#include "diffeo/workflows/studies.hpp"
#include "shapes/arguments.hpp"

namespace diffeo::cli {
namespace {

constexpr Formats kTextTables = ".csv .tsv .txt";

class NearestCommand final : public QueryCommand {
  Help help() const override {
    return {
        "nearest", "Find each shape's nearest references, and classify it by their labels",
        "diffeo nearest new.csv --in known.csv --each-column --labels classes.csv -o found.csv"};
  }

  void declare(Options& options) override {
    declare_queries(options, "The references; without them, each query has the others");
    options.output("-o,--output", output_, "A row for each query", kTextTables);
    options.output("--plot", plot_, "The distances, and some queries with their nearest", ".svg");
    workflows::declare(options, settings_);
    declare_shared(options);
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const Sides sides, read_sides(context));
    const workflows::Shapes& queries = sides.queries ? *sides.queries : sides.references;
    const shape::NearestOptions search{align_, settings_.count, !settings_.all_pairs};
    DIFFEO_ASSIGN(const workflows::Nearest found, context.timed([&] {
      return sides.queries ? nearest(queries, sides.references, search, settings_.view)
                           : nearest_others(queries, search, settings_.view);
    }));
    if (!output_.empty()) {
      DIFFEO_TRY(io::write_table(output_, table_of(found, queries, sides.references)));
    }
    if (!plot_.empty()) DIFFEO_TRY(io::write_svg(plot_, plot(found, queries, sides.references)));

    Summary summary;
    summary.add("queries", queries.size()).add("references", sides.references.size());
    std::vector<std::string> views;
    for (const shape::SeriesView& view : found.views) {
      views.push_back(fmt::format("{}{}{}", view.blur > 0 ? "smoothed " : "",
                                  view.level ? "level" : "slope",
                                  view.level && view.slope ? " and slope" : ""));
    }
    summary.add("views", views.empty() ? std::vector<std::string>{"elastic"} : views);
    if (views.empty()) summary.add("alignments", found.neighbours.alignments);
    if (found.leave_one_out) summary.add("leave_one_out_accuracy", *found.leave_one_out);
    if (found.accuracy) summary.add("accuracy", *found.accuracy);
    if (!output_.empty()) return summary;
    const Vector<Index> first = found.neighbours.indices.col(0);
    summary.add("neighbours", std::vector<Index>(first.begin(), first.end()))
        .add("distances", Vector<double>(found.neighbours.distances.col(0)));
    return found.labels.empty() ? summary : summary.add("labels", found.labels);
  }

  workflows::NearestSettings settings_;
  Path output_;
  Path plot_;
};

class KMeansCommand final : public ShapeCommand {
  Help help() const override {
    return {"kmeans", "Group shapes about their elastic means",
            "diffeo kmeans growth.csv --each-column -k 2 -o clusters.csv --plot clusters.svg"};
  }

  void declare(Options& options) override {
    has_rounds_ = true;
    options.input("INPUT", inputs_.files, "Curves, functions or motions").required();
    options.output("-o,--output", output_, "Each shape's cluster", kTextTables).required();
    options.output("--means", files_.output, "The clusters' means", workflows::kShapeFormats);
    options.output("--plot", plot_, "The clusters with their means", ".svg");
    options.value("-k,--clusters", "K", &count_, "How many; automatic takes the best silhouette");
    declare_shared(options);
  }

  /// 0 for automatic, and -1 for what is no count.
  Index clusters() const {
    const double count = io::parse_number(count_).value_or(-1);
    if (count >= 1 && count <= 1e9 && count == std::floor(count)) return static_cast<Index>(count);
    return count_ == "automatic" ? 0 : -1;
  }

  Result<void> validate() const override {
    if (clusters() >= 0) return ShapeCommand::validate();
    return fail_field("clusters", " is ", count_, "; it must be automatic, or a number from 1");
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const auto shapes, read(context));
    const auto options = workflows::with_rounds(shape::KMeansOptions{align_, clusters()});
    DIFFEO_ASSIGN(const auto result, context.timed([&] { return k_means(shapes, options); }));
    if (!files_.output.empty()) DIFFEO_TRY(write_shapes(files_.output, result.means, "cluster"));
    DIFFEO_TRY(io::write_table(output_, table_of(result, shapes)));
    if (!plot_.empty()) DIFFEO_TRY(io::write_svg(plot_, plot(result, shapes)));

    const shape::KMeans& found = result.found;
    std::vector<Index> sizes(result.means.size());
    for (const Index c : found.clusters) ++sizes[c];
    Summary summary;
    summary.add("count", shapes.size())
        .add("clusters", sizes.size())
        .add("sizes", sizes)
        .add("silhouette", found.silhouette);
    add_shared_frames(summary, shapes, result.shared);
    if (!found.silhouettes.empty()) summary.add("silhouettes", found.silhouettes);
    return summary.add("variance", found.distances.cwiseAbs2().mean())
        .add("iterations", found.iterations)
        .add("converged", found.converged);
  }

  std::string count_ = "automatic";
  Path output_;
  Path plot_;
};

class CompareCommand final : public ShapeCommand {
  Help help() const override {
    return {"compare", "Test whether labelled groups of shapes differ",
            "diffeo compare cells.txt --closed --rotation --scale --labels treatments.csv"};
  }

  void declare(Options& options) override {
    has_rounds_ = true;
    options.input("INPUT", inputs_.files, "Curves, functions or motions").required();
    options.output("-o,--output", output_, "Each group's mean and its 95 % band", kTextTables);
    options.output("--plot", plot_, "The same as a picture", ".svg");
    workflows::declare(options, compare_);
    declare_shared(options);
  }

  Result<void> validate() const override {
    DIFFEO_TRY(shape::validate(compare_));
    return ShapeCommand::validate();
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const auto shapes, read(context));
    const auto mean = workflows::mean_options(context.options, align_);
    DIFFEO_ASSIGN(const workflows::Compared found, context.timed([&] {
      return compare(shapes, mean, context.configured(compare_));
    }));
    if (!output_.empty()) DIFFEO_TRY(io::write_table(output_, table_of(found)));
    if (!plot_.empty()) DIFFEO_TRY(io::write_svg(plot_, plot(found)));

    std::vector<Index> sizes(found.groups.names.size());
    for (const Index g : found.groups.numbers) ++sizes[g];
    Summary summary;
    summary.add("groups", found.groups.names)
        .add("sizes", sizes)
        .add("p_value", found.test.whole.p_value)
        .add("effect_size", found.test.whole.size)
        .add("permutations", compare_.permutations);
    add_shared_frames(summary, shapes, found.shared);
    for (std::size_t p = 0; p < found.parts.size(); ++p) {
      const auto [size, p_value] = found.test.parts[p];
      summary.add(found.parts[p],
                  Value(Summary().add("p_value", p_value).add("effect_size", size))
                      .shown_as(fmt::format("p value {:.3g}, effect size {:.3g}", p_value, size)));
    }
    return summary;
  }

  shape::CompareOptions compare_;
  Path output_;
  Path plot_;
};

class OutliersCommand final : public ShapeCommand {
  Help help() const override {
    return {"outliers", "Find the median shape, and those that lie far from the others",
            "diffeo outliers growth.csv --each-column -o depths.csv --plot box.svg"};
  }

  void declare(Options& options) override {
    options.input("INPUT", inputs_.files, "Curves, functions or motions").required();
    options.output("-o,--output", output_, "Each shape's depths, and whether it is an outlier",
                   kTextTables);
    options.output("--median", files_.output, "The deepest shape", workflows::kShapeFormats);
    options.output("--plot", plot_, "An elastic box plot", ".svg");
    declare_shared(options);
  }

  Result<Summary> run(Context& context) override {
    DIFFEO_ASSIGN(const auto shapes, read(context));
    DIFFEO_ASSIGN(const auto found, context.timed([&] { return outliers(shapes, align_); }));
    if (!output_.empty()) DIFFEO_TRY(io::write_table(output_, table_of(found, shapes)));
    if (!files_.output.empty()) {
      DIFFEO_TRY(write_shapes(files_.output, subset(shapes, std::array{found.median()}), "shape"));
    }
    if (!plot_.empty()) {
      DIFFEO_ASSIGN(const io::Figure figure, plot(found, shapes, align_));
      DIFFEO_TRY(io::write_svg(plot_, figure));
    }
    const Index count = shapes.size();
    std::vector<Index> rows;
    for (Index k = 0; k < count; ++k) {
      if (found.is_outlier(k)) rows.push_back(k);
    }
    Summary summary;
    add_shared_frames(summary, shapes, found.shared);
    return summary.add("count", count)
        .add("median", found.median())
        .add("median_name", shapes.names()[found.median()])
        .add("outliers", rows);
  }

  Path output_;
  Path plot_;
};

}  // namespace

Commands study_commands() {
  return commands_of<NearestCommand, KMeansCommand, CompareCommand, OutliersCommand>();
}

}  // namespace diffeo::cli
