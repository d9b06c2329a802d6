// Whatever shard is accepted fits into the matrix of its shapes.
#include "diffeo/io/shard.hpp"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = diffeo::io::parse_shard({reinterpret_cast<const char*>(data), size});
  if (!file) return 0;
  const diffeo::Index count = std::ssize(file->names);
  diffeo::Matrix<double> matrix = diffeo::Matrix<double>::Zero(count, count);
  if (!place_shard(matrix, file->shard, file->distances)) std::abort();
  return 0;
}
