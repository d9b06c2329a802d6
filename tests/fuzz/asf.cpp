// Whatever skeleton is accepted can be posed, written and read again.
#include <cstdint>

#include "motions.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto asf = diffeo::io::parse_asf({reinterpret_cast<const char*>(data), size});
  if (asf) diffeo::fuzz::check_motion(rest_pose(asf->skeleton));
  return 0;
}
