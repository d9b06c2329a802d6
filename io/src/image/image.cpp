#include "diffeo/io/image.hpp"

#include <fmt/core.h>
#include <stb_image.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "diffeo/shape/surface/surface.hpp"
#include "image/formats.hpp"

namespace diffeo::io {
namespace {

/// One pixel of 16-bit grey or RGB, either with or without alpha.
double grey_of(const stbi_us* pixel, int channels) {
  constexpr double kWhiteLevel = 65535;
  const double luma =
      channels < 3 ? pixel[0] : (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]) / 1000.0;
  const double opacity = channels % 2 == 0 ? pixel[channels - 1] / kWhiteLevel : 1;
  return opacity * (luma / kWhiteLevel) + (1 - opacity);
}

Result<Matrix<double>> decode_with_stb(std::string_view bytes, bool is_png) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
  const auto failure = [] { return fail("the image cannot be decoded: ", stbi_failure_reason()); };
  int rows = 0, cols = 0, channels = 0;
  if (!stbi_info_from_memory(data, size, &cols, &rows, &channels)) {
    return fail(
        "the image's header is damaged, of an unusual kind, or gives a size past the limit");
  }
  DIFFEO_TRY(shape::check_surface_size(rows, cols));

  // Any PNG may have a transparent colour, which stb reports only when asked for alpha.
  const int wanted = is_png && channels % 2 == 1 ? channels + 1 : channels;
  const std::unique_ptr<stbi_us, void (*)(void*)> pixels(
      stbi_load_16_from_memory(data, size, &cols, &rows, &channels, wanted), stbi_image_free);
  if (!pixels) return failure();
  Matrix<double> by_rows(cols, rows);
  for (Index n = 0; n < by_rows.size(); ++n)
    by_rows(n) = grey_of(pixels.get() + n * wanted, wanted);
  return Matrix<double>(by_rows.transpose());
}

/// Orientations 1 to 4 are nothing, a mirror, a half turn and a flip; 5 to 8 transpose first.
Matrix<double> upright(Matrix<double> grey, int orientation) {
  if (orientation > 4) grey.transposeInPlace();
  const int turn = (orientation - 1) % 4;
  if (turn == 1 || turn == 2) grey.rowwise().reverseInPlace();
  if (turn == 2 || turn == 3) grey.colwise().reverseInPlace();
  return grey;
}

}  // namespace

bool is_image_file(const Path& path) {
  const std::string type = extension(path);
  return type == ".png" || type == ".pgm" || type == ".jpg" || type == ".jpeg";
}

Result<Matrix<double>> parse_image(std::string_view bytes) {
  if (bytes.starts_with("P2") || bytes.starts_with("P5")) return parse_pgm(bytes);
  if (bytes.starts_with("\x89PNG")) {
    DIFFEO_TRY(check_png_chunks(bytes));
    return decode_with_stb(bytes, true);
  }
  if (!bytes.starts_with("\xff\xd8")) return fail("this is no PNG, JPEG or PGM image");
  DIFFEO_ASSIGN(const int orientation, jpeg_orientation(bytes));
  DIFFEO_ASSIGN(Matrix<double> stored, decode_with_stb(bytes, false));
  return upright(std::move(stored), orientation);
}

Result<Matrix<double>> read_image(const Path& path) {
  DIFFEO_ASSIGN(const std::string bytes, read_file(path));
  return in_file(path, parse_image(bytes));
}

Result<void> write_image(const Path& path, ConstMatrixRef<double> grey) {
  const Matrix<unsigned char> by_rows =
      (255 * grey.transpose().array().max(0).min(1) + 0.5).cast<unsigned char>();
  if (extension(path) != ".pgm") {
    return write_file(path, encode_png(by_rows.data(), grey.rows(), grey.cols(), 1));
  }
  const std::string header = fmt::format("P5\n{} {}\n255\n", grey.cols(), grey.rows());
  const std::string_view pieces[] = {
      header,
      {reinterpret_cast<const char*>(by_rows.data()), static_cast<std::size_t>(by_rows.size())}};
  return write_file(path, pieces);
}

}  // namespace diffeo::io
