#include "diffeo/io/image.hpp"

#include <algorithm>
#include <map>

#include "array/memory.hpp"
#include "image/formats.hpp"

namespace diffeo::io {
namespace {

using Colour = std::array<std::uint8_t, 4>;

Result<Raster> decode_image(std::string_view bytes) {
  if (bytes.starts_with("P2") || bytes.starts_with("P5")) return decode_pgm(bytes);
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
  if (bytes.starts_with("\xff\xd8")) return decode_jpeg(bytes);
  return fail("this is no PNG, JPEG or PGM image");
}

/// The matrix of level(n), where n counts the pixels row after row, turned as Exif says: 1 to 4 are
/// nothing, a mirror, a half turn and a flip, and 5 to 8 transpose first.
template <class Level>
Matrix<double> upright(const Raster& raster, const Level& level) {
  Matrix<double> plane(raster.rows, raster.cols);
  prefer_huge_pages(plane.data(), plane.size() * sizeof(double));
  // Rows become columns in a tile that stays in the cache, so both sides go through memory in
  // order.
  Eigen::Matrix<std::uint16_t, 48, 256> tile;
  for (Index j = 0; j < raster.cols; j += tile.rows()) {
    const Index cols = std::min(tile.rows(), raster.cols - j);
    for (Index i = 0; i < raster.rows; i += tile.cols()) {
      const Index rows = std::min(tile.cols(), raster.rows - i);
      for (Index k = 0; k < rows; ++k) {
        for (Index l = 0; l < cols; ++l) tile(l, k) = level((i + k) * raster.cols + j + l);
      }
      plane.block(i, j, rows, cols) = tile.topLeftCorner(cols, rows).transpose().cast<double>();
    }
  }
  if (raster.orientation > 4) plane = plane.transpose().eval();
  const int turn = (raster.orientation - 1) % 4;
  if (turn == 1 || turn == 2) plane.rowwise().reverseInPlace();
  if (turn == 2 || turn == 3) plane.colwise().reverseInPlace();
  return plane;
}

Picture picture_of(const Raster& raster) {
  Picture picture{{}, raster.white, raster.palette};
  const bool clear = std::ranges::any_of(raster.palette, [](Colour c) { return c[3] < 255; });
  const Index channels = raster.palette.empty() ? raster.channels : clear ? 4 : 3;
  const std::uint8_t* bytes = raster.bytes.data();
  for (Index c = 0; c < channels; ++c) {
    const auto add = [&](const auto& level) { picture.channels.push_back(upright(raster, level)); };
    if (!raster.palette.empty()) {
      add([&](Index n) { return raster.palette[bytes[n]][c]; });
    } else if (raster.white > 255) {
      add([&](Index n) {
        return bytes[2 * (n * channels + c)] << 8 | bytes[2 * (n * channels + c) + 1];
      });
    } else {
      add([&](Index n) { return bytes[n * channels + c]; });
    }
  }
  return picture;
}

/// Rounds and clamps `scale` times the levels into channel c.
void put_channel(Raster& raster, Index c, ConstMatrixRef<double> levels, double scale) {
  using Bytes = Eigen::Map<Matrix<std::uint8_t>, 0, Eigen::InnerStride<>>;
  const Index size = raster.white > 255 ? 2 : 1;
  const auto byte = [&](Index k) {
    return Bytes(&raster.bytes[c * size + k], raster.cols, raster.rows, raster.channels * size);
  };
  const Matrix<std::uint16_t> whole =
      ((scale * levels.array()).max(0).min(raster.white) + 0.5).cast<int>().cast<std::uint16_t>();
  copy_in_tiles(byte(size - 1), whole.transpose().cast<std::uint8_t>());
  if (size == 2) copy_in_tiles(byte(0), (whole.transpose() / 256).cast<std::uint8_t>());
}

Raster blank_raster(Index rows, Index cols, Index channels, int white) {
  Raster raster{.rows = rows, .cols = cols, .channels = static_cast<int>(channels), .white = white};
  raster.bytes.resize(rows * raster.row_bytes());
  return raster;
}

/// Replaces the colours by their places in the palette, if it has them all.
void use_palette(Raster& raster, const std::vector<Colour>& palette) {
  if (palette.empty() || palette.size() > 256 || raster.channels < 3 || raster.white != 255) return;
  std::map<Colour, std::uint8_t> places;
  for (std::size_t k = 0; k < palette.size(); ++k) places.emplace(palette[k], k);
  Vector<std::uint8_t> indices(raster.rows * raster.cols);
  for (Index n = 0; n < indices.size(); ++n) {
    Colour colour = {0, 0, 0, 255};
    std::copy_n(&raster.bytes[n * raster.channels], raster.channels, colour.begin());
    const auto place = places.find(colour);
    if (place == places.end()) return;
    indices[n] = place->second;
  }
  raster = {.rows = raster.rows, .cols = raster.cols, .palette = palette, .bytes = indices};
}

Result<void> write_raster(const Path& path, const Raster& raster) {
  if (raster.bytes.size() == 0) return fail(path.string(), ": the image has no pixels");
  return write_file(path, extension(path) == ".pgm" ? encode_pgm(raster) : encode_png(raster));
}

}  // namespace

Matrix<double> grey_of(Picture picture) {
  std::vector<Matrix<double>>& c = picture.channels;
  if (c.size() >= 3) c[0] = (299 * c[0] + 587 * c[1] + 114 * c[2]) / 1000;
  c[0] /= picture.white;
  if (c.size() % 2 == 0) c[0] = 1 + (c[0].array() - 1) * (c.back().array() / picture.white);
  return std::move(c[0]);
}

bool is_image_file(const Path& path) {
  const std::string type = extension(path);
  return type == ".png" || type == ".pgm" || type == ".jpg" || type == ".jpeg";
}

Result<Picture> parse_picture(std::string_view bytes) {
  DIFFEO_ASSIGN(const Raster raster, decode_image(bytes));
  return picture_of(raster);
}

Result<Picture> read_picture(const Path& path) { return parse_file(path, parse_picture); }

Result<void> write_picture(const Path& path, const Picture& picture) {
  if (picture.channels.empty() || picture.channels.size() > 4) {
    return fail(path.string(), ": an image has 1 to 4 channels, not ", picture.channels.size());
  }
  for (const Matrix<double>& channel : picture.channels) {
    const double slack = 1e-6 * picture.white;
    if ((channel.array() >= -slack && channel.array() <= picture.white + slack).all()) continue;
    return fail(path.string(), ": some pixels are missing, or not from 0 to ", picture.white,
                "; an .npy file would hold them");
  }
  const bool pgm = extension(path) == ".pgm";
  // A PNG has no other maxima.
  const bool keeps_white = picture.white == 255 || (pgm && picture.white > 1);
  Raster raster =
      blank_raster(picture.rows(), picture.cols(), pgm ? 1 : std::ssize(picture.channels),
                   keeps_white ? picture.white : 65535);
  if (pgm) {
    put_channel(raster, 0, grey_of(picture), raster.white);
    return write_raster(path, raster);
  }
  for (Index c = 0; c < raster.channels; ++c) {
    put_channel(raster, c, picture.channels[c], static_cast<double>(raster.white) / picture.white);
  }
  use_palette(raster, picture.palette);
  return write_raster(path, raster);
}

Result<Matrix<double>> parse_image(std::string_view bytes) {
  DIFFEO_ASSIGN(Picture picture, parse_picture(bytes));
  return grey_of(std::move(picture));
}

Result<Matrix<double>> read_image(const Path& path) { return parse_file(path, parse_image); }

Result<void> write_image(const Path& path, ConstMatrixRef<double> grey) {
  Raster raster = blank_raster(grey.rows(), grey.cols(), 1, 255);
  if (grey.size() > 0) put_channel(raster, 0, grey, 255);
  return write_raster(path, raster);
}

}  // namespace diffeo::io
