// Whatever the reader of mixtures accepts gives probabilities that sum to 1, or an error.
#include "diffeo/io/mixture.hpp"

#include <cstdint>
#include <cstdlib>

#include "diffeo/flows/sample.hpp"
#include "tensors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = diffeo::fuzz::parse_tensors(data, size);
  if (!file) return 0;
  const auto model = diffeo::io::get_mixture_model(*file);
  if (!model) return 0;
  const auto found =
      classify(model->mixture, diffeo::Matrix<double>::Zero(1, model->mixture.shape.size()), {},
               {.accuracy = {.tolerance = 0.1}, .threads = 1});
  if (found && !(std::abs(found->probabilities.sum() - 1) < 1e-9)) std::abort();
  (void)sample(model->mixture, 2, {.accuracy = {.tolerance = 0.1}, .threads = 1});
  return 0;
}
