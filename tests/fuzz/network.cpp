// Whatever network is accepted is valid.
#include "diffeo/io/network.hpp"

#include <cstdlib>

#include "tensors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = diffeo::fuzz::parse_tensors(data, size);
  if (!file) return 0;
  const auto network = diffeo::io::get_network<float>(*file, "");
  if (network && !validate(*network)) std::abort();
  return 0;
}
