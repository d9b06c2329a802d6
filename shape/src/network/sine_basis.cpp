#include "diffeo/shape/network/sine_basis.hpp"

#include <numbers>

#include "network/record_layer.hpp"

namespace diffeo::shape {

SineBasis::SineBasis(Index size)
    : frequencies_(std::numbers::pi *
                   Vector<double>::LinSpaced(size, 1, static_cast<double>(size))),
      amplitudes_(frequencies_.cwiseInverse()) {}

autodiff::Var<double> SineBasis::layer(autodiff::Var<double> state,
                                       autodiff::Var<double> weights) const {
  assert(state.cols() == 2 && weights.size() == size());
  const ConstVectorMap<double> w(weights.value().data(), size());
  MatrixMap<double> scaled = state.tape().arena().matrix<double>(size(), 2);
  scaled << w.cwiseProduct(amplitudes_), -w.cwiseProduct(frequencies_);
  const SineField field{.count = size(),
                        .amplitudes = amplitudes_.data(),
                        .w_value = scaled.col(0).data(),
                        .w_slope = w.data(),
                        .w_bend = scaled.col(1).data()};
  return record_layer("sine layer", field, state, weights);
}

double SineBasis::lipschitz_bound(ConstVectorRef<double> weights, VectorRef<double> gradient,
                                  Arena& /*scratch*/) const {
  gradient = weights.cwiseSign();
  return weights.lpNorm<1>();
}

}  // namespace diffeo::shape
