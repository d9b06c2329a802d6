/// @file
/// A distance matrix that survives an interrupt. It is computed shard by shard, and once that has
/// proved slow, every finished shard is kept in a folder, where the same command finds it again.
#pragma once

#include "diffeo/io/shard.hpp"

namespace diffeo::cli {

class ResumableMatrix {
 public:
  /// The shards of a run on these files are kept beside its output. `run` has names and settings.
  ResumableMatrix(const io::Path& output, std::vector<io::Path> sources, io::ShardFile run);

  Result<Matrix<double>> compute(shape::PairDistance distance, const shape::PairOptions& options);
  /// How many pairs an earlier run had computed.
  Index resumed_pairs() const { return resumed_pairs_; }
  /// For when the whole matrix is safe in its file.
  void remove_shards() const;

 private:
  io::Path path_of(shape::Shard shard) const;
  /// Fails for a pipe, whose shards could not be told from those of other data.
  Result<void> identify_inputs();
  Result<Vector<double>> load(shape::Shard shard);
  Result<void> save(shape::Shard shard, Vector<double> distances);

  io::Path folder_;
  std::vector<io::Path> sources_;
  io::ShardFile run_;
  std::vector<io::Path> kept_;
  bool identified_ = false;
  Index resumed_pairs_ = 0;
};

}  // namespace diffeo::cli
