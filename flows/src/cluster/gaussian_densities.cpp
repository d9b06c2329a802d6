#include "cluster/gaussian_densities.hpp"

#include <algorithm>

#include "diffeo/core/parallel.hpp"

namespace diffeo::flows {

void gaussian_log_densities(std::span<const GaussianView> gaussians, ConstMatrixRef<double> samples,
                            MatrixRef<double> terms, int threads) {
  const Index width = gaussians[0].dimension();
  const Index size = std::clamp<Index>(4096 / width / 32 * 32, 96, 1024);  // Stays in the cache.
  parallel_for((samples.rows() + size - 1) / size, threads, [&](Index chunk, int) {
    const Index count = std::min(size, samples.rows() - chunk * size);
    auto sums = terms.middleRows(chunk * size, count).setZero();
    Matrix<double> frame;
    for (Index column = 0; column < samples.cols(); column += width) {
      for (Index k = 0; k < sums.cols(); ++k) {
        frame = samples.block(chunk * size, column, count, width);
        gaussians[k].whiten(frame);
        for (Index j = 0; j < width; ++j) sums.col(k) -= 0.5 * frame.col(j).cwiseAbs2();
        sums.col(k).array() += gaussians[k].log_peak();
      }
    }
  });
}

}  // namespace diffeo::flows
