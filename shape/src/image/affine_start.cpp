#include "image/affine_start.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "diffeo/core/parallel.hpp"
#include "diffeo/core/product.hpp"
#include "image/pattern.hpp"

namespace diffeo::shape {
namespace {

constexpr Index kThumbnailPixels = 1024;
constexpr int kTurns = 24;
constexpr std::array kZooms = {1.0, 0.84, 1.19, 0.71, 1.41};
/// How many poses are refined on each level, and by how many steps.
constexpr std::array<std::size_t, 2> kContenders = {10, 3};
constexpr int kAffineSteps = 6;
constexpr double kConvincing = 0.9;  // At this correlation, the identity's pose has no rival.
constexpr double kHandicap = 0.8;    // Of any other pose, since patterns repeat.

struct Contender {
  Pose pose;
  double handicap = 1;
  double score = 0;
  double correlation = 0;
};

Plane pattern_of(const Plane& picture) {
  const Overlap whole(picture);
  return whole.pattern(whole.levels(picture));
}

Eigen::Vector2d extent(const Plane& picture) { return {picture.rows() - 1, picture.cols() - 1}; }

/// Turns and zooms about the centres. Pictures of different sizes may show the same scene, or have
/// the same pixels.
std::vector<Contender> centred_poses(const Plane& fixed, const Plane& moving) {
  std::vector<Eigen::Vector2d> sizes_on_moving = {extent(moving)};
  if (extent(fixed) != extent(moving)) sizes_on_moving.push_back(extent(fixed));
  std::vector<Contender> poses;
  for (const Eigen::Vector2d& size : sizes_on_moving) {
    for (const double zoom : kZooms) {
      for (int turn = 0; turn < kTurns; ++turn) {
        const double angle = 2 * std::numbers::pi * turn / kTurns;
        Eigen::Affine2d affine;
        affine.linear() = extent(moving).asDiagonal().inverse() *
                          Eigen::Rotation2Dd(angle).matrix() * (zoom * size).asDiagonal();
        affine.translation() =
            (Eigen::Matrix2d::Identity() - affine.linear()) * Eigen::Vector2d(0.5, 0.5);
        affine.makeAffine();
        // Of poses that fit alike, as those of a disc do, the least turned wins.
        poses.push_back({{affine}, kHandicap * (1 - 0.1 * std::sin(angle / 2))});
      }
    }
  }
  return poses;
}

/// The picture with about so many pixels.
Plane thumbnail(const Plane& picture, double pixels) {
  const double share = std::min(std::sqrt(pixels / static_cast<double>(picture.size())), 1.0);
  const auto side = [&](Index n) {
    return std::max<Index>(std::lround(share * static_cast<double>(n)), 2);
  };
  return shrunk(picture, side(picture.rows()), side(picture.cols()));
}

/// The pattern of `picture` as a pose lays it on a canvas, as one column.
Vector<float> laid_on(const Plane& canvas, const Interpolant& picture, const Pose& pose) {
  const Eigen::Vector2d last(picture.rows() - 1, picture.cols() - 1);
  const Eigen::Matrix<float, 2, 3> back =
      (last.asDiagonal() * pose.affine.inverse().affine()).cast<float>();
  const Plane u = Eigen::ArrayXf::LinSpaced(canvas.rows(), 0, 1).replicate(1, canvas.cols());
  const Plane v =
      Eigen::ArrayXf::LinSpaced(canvas.cols(), 0, 1).transpose().replicate(canvas.rows(), 1);
  return pattern_of(picture(back(0, 0) * u + back(0, 1) * v + back(0, 2),
                            back(1, 0) * u + back(1, 1) * v + back(1, 2)))
      .reshaped();
}

/// Gives each pose its best shift, of up to half the moving picture, and its polarity.
void shift_to_best(std::vector<Contender>& poses, const Pyramid& pyramid, int level) {
  const Plane canvas =
      pattern_of(thumbnail(pyramid.moving(2 * kThumbnailPixels), kThumbnailPixels));
  const Interpolant fixed(
      thumbnail(pyramid.fixed(std::min(level + 1, pyramid.levels() - 1)), kThumbnailPixels));
  const Index rows = canvas.rows(), cols = canvas.cols();
  Matrix<float> laid(canvas.size(), poses.size());
  for (Index k = 0; k < laid.cols(); ++k)
    laid.col(k) = laid_on(canvas, fixed, poses[k].pose).normalized();

  // Column i holds the canvas moved up by i - rows / 2. Moving it across is an offset.
  Matrix<float> moved = Matrix<float>::Zero(canvas.size(), rows);
  for (Index i = 0; i < rows; ++i) {
    const Index up = i - rows / 2, count = rows - std::abs(up);
    MatrixMap<float>(&moved(0, i), rows, cols).middleRows(std::max<Index>(-up, 0), count) =
        canvas.middleRows(std::max<Index>(up, 0), count);
  }
  std::vector<Eigen::Vector2d> shifts(poses.size(), Eigen::Vector2d::Zero());
  Matrix<float> products(rows, laid.cols());
  for (Index left = -cols / 2; left <= cols / 2; ++left) {
    const Index count = rows * (cols - std::abs(left));
    multiply<float>(products, moved.middleRows(rows * std::max<Index>(left, 0), count),
                    laid.middleRows(rows * std::max<Index>(-left, 0), count),
                    {.transpose_a = true});
    for (Index i = 0; i < rows; ++i) {
      const Eigen::Vector2d shift =
          Eigen::Vector2d(i - rows / 2, left).cwiseQuotient(extent(canvas));
      // By chance alone, a sum grows as the root of the overlap.
      const double chance = std::sqrt((1.1 - shift.array().abs()).abs().prod());
      for (Index k = 0; k < laid.cols(); ++k) {
        const double score = poses[k].handicap * std::abs(products(i, k)) / chance;
        if (score <= poses[k].score) continue;
        poses[k].score = score;
        poses[k].pose.polarity = products(i, k) > 0 ? 1 : -1;
        shifts[k] = shift;
      }
    }
  }
  for (std::size_t k = 0; k < poses.size(); ++k) poses[k].pose.affine.pretranslate(shifts[k]);
}

/// The affine motion of the fixed picture's points that the evidence asks for.
Eigen::Affine2d affine_step(const Springs& springs) {
  const auto& [uu, uv, vv] = springs.stiffness;
  const Eigen::Vector2d cells = cells_of(springs.pull);
  const Matrix<float> places = node_places(springs.pull);
  Eigen::Matrix<double, 6, 6> stiffness = Eigen::Matrix<double, 6, 6>::Zero();
  Eigen::Matrix<double, 3, 2> pull = Eigen::Matrix<double, 3, 2>::Zero();
  for (Index n = 0; n < places.rows(); ++n) {
    const Eigen::Vector3d x(places(n, 0) - 0.5, places(n, 1) - 0.5, 1);
    const Eigen::Matrix3d outer = x * x.transpose();
    stiffness.topLeftCorner<3, 3>() += uu(n) * outer;
    stiffness.bottomLeftCorner<3, 3>() += uv(n) * outer;
    stiffness.bottomRightCorner<3, 3>() += vv(n) * outer;
    pull += x * Eigen::RowVector2d(springs.pull(n), springs.pull(n + places.rows()));
  }
  // What the pictures leave open, such as a shift along stripes, stays as it is.
  stiffness.diagonal().array() += 1e-3 * stiffness.trace() + 1e-9;
  const Eigen::Matrix<double, 6, 1> solved = stiffness.ldlt().solve(pull.reshaped().eval());
  const Eigen::Matrix<double, 2, 3> step =
      cells.asDiagonal().inverse() * solved.reshaped(3, 2).transpose();
  Eigen::Affine2d motion = Eigen::Affine2d::Identity();
  motion.linear() += step.leftCols<2>();
  motion.translation() = step * Eigen::Vector3d(-0.5, -0.5, 1);
  return motion;
}

void refine(Contender& contender, const Pyramid& pyramid, int level) {
  Pose& pose = contender.pose;
  for (int step = 0; step < kAffineSteps; ++step) {
    const Evidence evidence =
        evidence_for(pyramid.pair(level, pose), pose.affine, pyramid.rest(level));
    contender.correlation = evidence.correlation;
    contender.score = contender.handicap * evidence.information;
    const Eigen::Affine2d motion = affine_step(evidence.springs);
    const double change = (motion.matrix() - Eigen::Matrix3d::Identity()).norm();
    if (!(change < 0.5)) return;  // It has lost its way, and might turn the square over.
    pose.affine = pose.affine * motion;
    if (change * static_cast<double>(pyramid.fixed(level).rows()) < 0.05) return;
  }
}

void keep_best(std::vector<Contender>& contenders, std::size_t count) {
  std::ranges::stable_sort(contenders, std::greater(), &Contender::score);
  contenders.resize(std::min(count, contenders.size()));
}

}  // namespace

std::vector<Pose> affine_starts(const Pyramid& pyramid, int threads) {
  int first = 0;  // The level that is most like a thumbnail.
  while (first + 1 < pyramid.levels() && 2 * pyramid.fixed(first).size() < kThumbnailPixels)
    ++first;
  const int second = std::min(first + 1, pyramid.levels() - 1);

  Contender unmoved;
  for (int level = 0; level <= second; ++level) refine(unmoved, pyramid, level);
  if (unmoved.correlation > kConvincing) return {unmoved.pose};

  std::vector<Contender> rivals =
      centred_poses(pyramid.fixed(pyramid.levels() - 1), pyramid.moving());
  shift_to_best(rivals, pyramid, first);
  for (const int round : {0, 1}) {
    keep_best(rivals, kContenders[round]);
    parallel_for(std::ssize(rivals), threads,
                 [&](Index k, int) { refine(rivals[k], pyramid, round == 0 ? first : second); });
  }
  keep_best(rivals, 1);
  if (rivals[0].correlation > kConvincing && rivals[0].score > unmoved.score)
    return {rivals[0].pose};
  return {unmoved.pose, Pose(), rivals[0].pose};
}

}  // namespace diffeo::shape
