#include "kernels/activation_loops.hpp"

namespace diffeo::nn {

template <class S>
void activate(Activation activation, Index count, const S* z, Derivatives<S*> out) {
  dispatch([&](auto set) { ActivationLoops<set, S>::plain(activation, count, z, out); });
}

template void activate(Activation, Index, const float*, Derivatives<float*>);
template void activate(Activation, Index, const double*, Derivatives<double*>);

}  // namespace diffeo::nn
