// Whatever frames are accepted, for a skeleton with awkward names and a root that is moved, can be
// written and read again.
#include <cstdint>

#include "motions.hpp"

constexpr std::string_view kSkeleton = R"(:root
order TX TY TZ RZ RX
position 0 1 0
orientation 0 90 0
:bonedata
begin
name left
direction 0 1 0
length 2
axis 10 20 30 ZXY
dof rz rx
end
begin
name left arm
direction 1 0 0
length 1
dof rx ry rz
end
begin
name 7
direction 0 0 1
length 1
dof ry
end
:hierarchy
root left 7
left left arm
)";

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const diffeo::io::Asf asf = *diffeo::io::parse_asf(kSkeleton);
  const auto motion = diffeo::io::parse_amc({reinterpret_cast<const char*>(data), size}, asf);
  if (motion) diffeo::fuzz::check_motion(*motion);
  return 0;
}
