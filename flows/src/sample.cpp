#include "diffeo/flows/sample.hpp"

#include <algorithm>

#include "columns/normal.hpp"
#include "diffeo/core/range.hpp"
#include "diffeo/flows/cluster/mixture.hpp"

namespace diffeo::flows {
namespace {

constexpr int kRedraws = 8;
constexpr Index kQuantileSamples = 4096;

Result<void> check_count(Index count, Index dimension) {
  if (const Index most = kMaxSampled / dimension; count < 0 || count > most) {
    return fail("the count is ", count, "; in ", dimension, " dimensions it must be from 0 to ",
                most);
  }
  return {};
}

// Rows of a latent table: the given values in their columns, and `fill()` elsewhere.
template <class S, class Fill>
Result<Matrix<double>> latent_rows(const Flow<S>& flow, ConstMatrixRef<double> given, Fill fill) {
  DIFFEO_TRY(validate(flow.view()));
  DIFFEO_TRY(check_count(given.rows(), flow.dimension()));
  const std::vector<Index> places = columns_with(flow, Role::given);
  if (given.cols() != std::ssize(places))
    return fail("the flow needs the values of ", places.size(), " given columns, and got ",
                given.cols());
  Matrix<double> latent(given.rows(), flow.dimension());
  for (double& entry : std::span(latent.data(), latent.size())) entry = fill();
  for (Index k = 0; k < given.cols(); ++k) latent.col(places[k]) = given.col(k);
  return latent;
}

// Rounds what was drawn and, with `confine`, moves it into range. Returns the rows that were
// outside.
std::vector<Index> make_allowed(const ColumnsView& view, Matrix<double>& rows, bool confine) {
  std::vector<Index> outside;
  for (Index i = 0; i < rows.rows(); ++i) {
    bool inside = true;
    for (Index j = 0; j < view.size(); ++j) {
      if (view.columns[j].role != Role::modelled) continue;
      rows(i, j) = confine ? view.allowed(j, rows(i, j)) : view.rounded(j, rows(i, j));
      inside = inside && view.columns[j].range.holds(rows(i, j));
    }
    if (!inside) outside.push_back(i);
  }
  return outside;
}

// A row out of range is drawn again, so that nothing piles up on a bound. Where most rows are, as
// with the many pixels of an image, that would not end, and values move to their bounds instead.
template <class S>
Result<Matrix<double>> draw_rows(const Flow<S>& flow, const ColumnsView& columns,
                                 ConstMatrixRef<double> given, const DensityOptions& options,
                                 Random& random, int redraws) {
  DIFFEO_ASSIGN(const Matrix<double> latent,
                latent_rows(flow, given, [&] { return random.normal(); }));
  DIFFEO_ASSIGN(Matrix<double> rows, from_latent(flow, latent, options));
  const std::vector<Index> outside = make_allowed(columns, rows, false);
  if (outside.empty()) return rows;
  if (redraws == 0 || (rows.rows() >= 16 && 2 * std::ssize(outside) > rows.rows())) {
    make_allowed(columns, rows, true);
    return rows;
  }
  DIFFEO_ASSIGN(rows(outside, Eigen::seqN(0, rows.cols())),
                draw_rows(flow, columns, given(outside, Eigen::seqN(0, given.cols())), options,
                          random, redraws - 1));
  return rows;
}

}  // namespace

template <class S>
Result<Matrix<double>> sample(const Flow<S>& flow, ConstMatrixRef<double> given,
                              const DensityOptions& options) {
  Random random(options.seed);
  return draw_rows(flow, flow.columns.view(), given, options, random, kRedraws);
}

template <class S>
Result<Matrix<double>> sample(const Flow<S>& flow, Index count, const DensityOptions& options) {
  DIFFEO_TRY(validate(flow.view()));
  DIFFEO_TRY(check_count(count, flow.dimension()));
  return sample(flow, Matrix<double>(count, 0), options);
}

template <class S>
Result<std::vector<Matrix<double>>> quantiles(const Flow<S>& flow, ConstMatrixRef<double> given,
                                              std::span<const double> probabilities,
                                              const DensityOptions& options) {
  std::vector<Matrix<double>> found;
  for (const double p : probabilities) {
    DIFFEO_TRY(check_range("quantiles", p, {.above = 0, .below = 1}));
    DIFFEO_ASSIGN(found.emplace_back(),
                  latent_rows(flow, given, [&] { return normal_quantile(p); }));
  }
  if (flow.shape.size() == 1) {  // The flow is then an increasing function.
    for (Matrix<double>& rows : found) {
      DIFFEO_ASSIGN(rows, from_latent(flow, rows, options));
      make_allowed(flow.columns.view(), rows, true);
    }
    return found;
  }
  DensityOptions quiet = options;
  quiet.progress = {};
  for (Index i = 0; i < given.rows(); ++i) {
    if (!keep_going(options.progress, {"quantiles", i, given.rows()}))
      return fail(ErrorCode::cancelled, "interrupted");
    DIFFEO_ASSIGN(Matrix<double> drawn,
                  sample(flow, given.row(i).replicate(kQuantileSamples, 1).eval(), quiet));
    for (Index j = 0; j < drawn.cols(); ++j)
      std::sort(&drawn(0, j), &drawn(0, j) + kQuantileSamples);
    for (std::size_t k = 0; k < found.size(); ++k)
      found[k].row(i) = drawn.row(static_cast<Index>(probabilities[k] * kQuantileSamples));
  }
  return found;
}

Result<MixtureSamples> sample(const Mixture& mixture, Index count, const DensityOptions& options) {
  DIFFEO_TRY(validate(mixture));
  const Index d = mixture.flows[0].dimension();
  DIFFEO_TRY(check_count(count, d));
  MixtureSamples drawn{Matrix<double>(count, d), std::vector<Index>(count)};
  std::vector<std::vector<Index>> members(mixture.size());
  Random random(options.seed, 1);
  for (Index i = 0; i < count; ++i) {
    Index& k = drawn.clusters[i];
    for (double rest = random.uniform();
         k + 1 < mixture.size() && (rest -= mixture.weights[k]) >= 0;)
      ++k;
    members[k].push_back(i);
  }
  for (Index k = 0; k < mixture.size(); ++k) {
    const Matrix<double> nothing_given(members[k].size(), 0);
    DIFFEO_ASSIGN(drawn.rows(members[k], Eigen::seqN(0, d)),
                  draw_rows(mixture.flows[k], mixture.columns.view(), nothing_given, options,
                            random, kRedraws));
  }
  return drawn;
}

#define DIFFEO_SAMPLE(S)                                                                \
  template Result<Matrix<double>> sample(const Flow<S>&, ConstMatrixRef<double>,        \
                                         const DensityOptions&);                        \
  template Result<Matrix<double>> sample(const Flow<S>&, Index, const DensityOptions&); \
  template Result<std::vector<Matrix<double>>> quantiles(                               \
      const Flow<S>&, ConstMatrixRef<double>, std::span<const double>, const DensityOptions&);
DIFFEO_SAMPLE(float)
DIFFEO_SAMPLE(double)
#undef DIFFEO_SAMPLE

}  // namespace diffeo::flows
