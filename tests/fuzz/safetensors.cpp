// Whatever the safetensors reader accepts can be written and read again.
#include <cstdlib>

#include "tensors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = diffeo::fuzz::parse_tensors(data, size);
  if (!file) return 0;
  const auto bytes = diffeo::io::to_safetensors(*file);
  if (!bytes) std::abort();
  const auto again = diffeo::io::parse_safetensors(*bytes);
  if (!again || again->tensors.size() != file->tensors.size()) std::abort();
  return 0;
}
