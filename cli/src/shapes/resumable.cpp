#include "shapes/resumable.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace diffeo::cli {
namespace {

// Enough to keep many threads busy.
constexpr Index kFewestPairsInShard = 256;
constexpr Index kMostKeptShards = 256;
constexpr std::chrono::seconds kWorthKeeping(5);

}  // namespace

ResumableMatrix::ResumableMatrix(const io::Path& output, std::vector<io::Path> sources,
                                 io::ShardFile run)
    : folder_(output.string() + ".unfinished"),
      sources_(std::move(sources)),
      run_(std::move(run)) {}

Result<Matrix<double>> ResumableMatrix::compute(shape::PairDistance distance,
                                                const shape::PairOptions& options) {
  const Index shapes = std::ssize(run_.names);
  DIFFEO_TRY(shape::validate(shape::Shard{}, shapes));
  const Index pairs = shape::pair_count(shapes);
  const Index shards = std::clamp<Index>(pairs / kFewestPairsInShard, 1, kMostKeptShards);

  Index computed = 0;
  const auto report = [&](const Progress& now) {
    return keep_going(options.progress, {now.stage, computed + now.done, pairs - resumed_pairs_});
  };
  const auto start = std::chrono::steady_clock::now();
  Matrix<double> matrix = Matrix<double>::Zero(shapes, shapes);
  std::vector<std::pair<shape::Shard, Vector<double>>> unsaved;
  for (shape::Shard shard{0, shards}; shard.index < shards; ++shard.index) {
    if (const Result<Vector<double>> kept = load(shard)) {
      DIFFEO_TRY(shape::place_shard(matrix, shard, *kept));
      resumed_pairs_ += kept->size();
      continue;
    }
    DIFFEO_ASSIGN(Vector<double> distances,
                  shape::distance_shard(shapes, distance, shard, {options.threads, report}));
    DIFFEO_TRY(shape::place_shard(matrix, shard, distances));
    computed += distances.size();
    unsaved.emplace_back(shard, std::move(distances));
    if (std::chrono::steady_clock::now() - start < kWorthKeeping) continue;
    // A shard that cannot be kept is no reason to give up the run.
    for (auto& [finished, values] : unsaved) static_cast<void>(save(finished, std::move(values)));
    unsaved.clear();
  }
  return matrix;
}

void ResumableMatrix::remove_shards() const {
  std::error_code ignored;
  if (kept_.empty()) return;
  for (const io::Path& path : kept_) std::filesystem::remove(path, ignored);
  std::filesystem::remove(folder_, ignored);  // Unless another run has shards there.
}

io::Path ResumableMatrix::path_of(shape::Shard shard) const {
  return folder_ / (std::to_string(shard.index) + ".shard");
}

Result<void> ResumableMatrix::identify_inputs() {
  if (identified_) return {};
  DIFFEO_ASSIGN(run_.inputs, io::fingerprint(sources_));
  identified_ = true;
  return {};
}

Result<Vector<double>> ResumableMatrix::load(shape::Shard shard) {
  DIFFEO_ASSIGN(const std::string bytes, io::read_file(path_of(shard)));
  DIFFEO_ASSIGN(io::ShardFile file, io::parse_shard(bytes));
  DIFFEO_TRY(identify_inputs());
  if (file.inputs != run_.inputs || file.settings != run_.settings ||
      file.names.size() != run_.names.size() || file.shard.index != shard.index ||
      file.shard.count != shard.count) {
    return fail("the shard is of another run");
  }
  kept_.push_back(path_of(shard));
  return std::move(file.distances);
}

Result<void> ResumableMatrix::save(shape::Shard shard, Vector<double> distances) {
  DIFFEO_TRY(identify_inputs());
  std::error_code ignored;
  std::filesystem::create_directory(folder_, ignored);
  run_.shard = shard;
  run_.distances = std::move(distances);
  return io::write_shard(kept_.emplace_back(path_of(shard)), run_);
}

}  // namespace diffeo::cli
