// Whatever the BVH reader accepts is a sound motion, and can be written and read again.
#include <cstdint>

#include "motions.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto motion = diffeo::io::parse_bvh({reinterpret_cast<const char*>(data), size});
  if (motion) diffeo::fuzz::check_motion(*motion);
  return 0;
}
