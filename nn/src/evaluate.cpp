#include "diffeo/nn/evaluate.hpp"

#include <array>

#include "diffeo/core/parallel.hpp"
#include "diffeo/nn/linear.hpp"
#include "kernels/activation_loops.hpp"

namespace diffeo::nn {
namespace {

// What evaluating a network takes, for each sample.
struct Footprint {
  Index widest = 0;  // The most numbers between two layers.
  Index strip = 0;   // The most scratch of a convolution.
  int nesting = 0;

  explicit Footprint(Layers layers) {
    int depth = 0;
    for (const Layer& layer : layers) {
      widest = std::max({widest, layer.inputs(), layer.outputs()});
      strip = std::max(strip, scratch_count(layer));
      nesting = std::max(nesting, depth + layer.opens);
      depth += layer.opens - layer.closes;
    }
  }

  // How many samples go through all layers together: so few that they stay in the cache.
  Index chunk() const { return std::max<Index>(1, 24576 / widest); }
};

template <class S>
void evaluate_chunk(Layers layers, const S* parameters, ConstMatrixRef<S> x, MatrixRef<S> y,
                    Index directions, const Footprint& footprint, Arena& scratch) {
  const Arena::Scope scope(scratch);
  const Index cols = x.cols();
  const auto buffer = [&] { return scratch.array<S>(footprint.widest * cols).data(); };
  S* input = buffer();
  S* output = buffer();
  std::array<S*, kMaxNesting> block_inputs{};
  std::generate_n(block_inputs.begin(), footprint.nesting, buffer);
  int depth = 0;

  MatrixMap<S>(input, x.rows(), cols) = x;
  for (const Layer& layer : layers) {
    for (int k = 0; k < layer.opens; ++k) {
      std::copy_n(input, layer.inputs() * cols, block_inputs[depth++]);
    }
    MatrixMap<S> z(output, layer.outputs(), cols);
    apply_affine<S>(layer, parameters, MatrixMap<S>(input, layer.inputs(), cols), directions, z,
                    scratch);
    if (layer.activation != Activation::identity) {
      activate_stacked<S>(layer.activation, z.size() / (1 + directions), directions, output, output,
                          nullptr);
    }
    for (int k = 0; k < layer.closes; ++k) z += MatrixMap<S>(block_inputs[--depth], z.rows(), cols);
    parameters += layer.parameter_count();
    std::swap(input, output);
  }
  y = MatrixMap<S>(input, y.rows(), cols);
}

}  // namespace

template <class S>
void evaluate(Layers layers, ConstVectorRef<S> parameters, ConstMatrixRef<S> x, MatrixRef<S> y,
              Arena& scratch, Index directions) {
  assert(validate(layers) && parameters.size() == parameter_count(layers));
  assert(x.rows() == layers.front().inputs() && y.rows() == layers.back().outputs());
  assert(x.cols() == y.cols() && x.cols() % (1 + directions) == 0);
  const Footprint footprint(layers);
  const Index chunk = directions > 0 ? x.cols() : footprint.chunk();
  for (Index first = 0; first < x.cols(); first += chunk) {
    const Index cols = std::min(chunk, x.cols() - first);
    evaluate_chunk<S>(layers, parameters.data(), x.middleCols(first, cols),
                      y.middleCols(first, cols), directions, footprint, scratch);
  }
}

template <class S>
std::size_t scratch_bytes(Layers layers, Index samples, Index directions) {
  const Footprint footprint(layers);
  const Index cols =
      directions > 0 ? samples * (1 + directions) : std::min(samples, footprint.chunk());
  return (2 + footprint.nesting) * Arena::bytes_for<S>(footprint.widest * cols) +
         Arena::bytes_for<S>(footprint.strip);
}

template <class S>
Result<Matrix<S>> predict(const Network<S>& network, ConstMatrixRef<S> samples, int threads) {
  const Layers layers = network.layers;
  DIFFEO_TRY(validate(network));
  if (samples.cols() != layers.front().inputs()) {
    return fail("the samples have ", samples.cols(), " columns; the network takes ",
                layers.front().inputs());
  }
  Matrix<S> result(samples.rows(), layers.back().outputs());
  const Index chunk = Footprint(layers).chunk();
  std::vector<Arena> arenas(worker_count(threads));
  parallel_for((samples.rows() + chunk - 1) / chunk, threads, [&](Index piece, int worker) {
    Arena& scratch = arenas[worker];
    scratch.reset();
    const Index count = std::min(chunk, samples.rows() - piece * chunk);
    MatrixMap<S> x = scratch.matrix<S>(samples.cols(), count);
    MatrixMap<S> y = scratch.matrix<S>(result.cols(), count);
    x = samples.middleRows(piece * chunk, count).transpose();
    evaluate<S>(layers, network.parameters, x, y, scratch);
    result.middleRows(piece * chunk, count) = y.transpose();
  });
  return result;
}

#define DIFFEO_EVALUATE(S)                                                                      \
  template void evaluate<S>(Layers, ConstVectorRef<S>, ConstMatrixRef<S>, MatrixRef<S>, Arena&, \
                            Index);                                                             \
  template std::size_t scratch_bytes<S>(Layers, Index, Index);                                  \
  template Result<Matrix<S>> predict(const Network<S>&, ConstMatrixRef<S>, int);
DIFFEO_EVALUATE(float)
DIFFEO_EVALUATE(double)
#undef DIFFEO_EVALUATE

}  // namespace diffeo::nn
