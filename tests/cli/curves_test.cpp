// align, interpolate, distances, merge and mean on curves and functions.
#include <gmock/gmock.h>

#include <cmath>

#include "cli/run.hpp"
#include "diffeo/core/random.hpp"
#include "diffeo/io/array.hpp"
#include "diffeo/io/table.hpp"
#include "support/expect.hpp"

namespace diffeo::test::curves_test {

using testing::ElementsAre;
using testing::HasSubstr;

class Curves : public testing::Test {
 protected:
  io::Table table(const std::string& name) const {
    const Result<io::Table> read = io::read_table(folder / name);
    EXPECT_TRUE(succeeds(read));
    return read ? *read : io::Table();
  }

  void write_random_curves(const std::string& name, std::uint64_t seed) const {
    const io::Array curves = io::to_array(Random(seed).normal<double>(6, 24), {6, 12, 2});
    ASSERT_TRUE(succeeds(io::write_npy(folder / name, curves)));
  }

  Scratch folder;
};

TEST_F(Curves, AlignReportsAKnownDistanceAndWritesItsFiles) {
  // Straight segments of lengths 4 and 5, at an angle whose cosine is 0.6.
  folder.write("a.csv", "Time,east,north\n10,0,0\n11,1,0\n14,4,0\n");
  folder.write("b.csv", "0 0\n3 4\n");
  const Outcome match =
      run(folder, "align a.csv b.csv --json --warp w.csv --aligned c.csv --plot m.svg");
  ASSERT_TRUE(succeeds(match));
  EXPECT_EQ(match.text("/method"), "dp");
  EXPECT_EQ(match.text("/reversed"), "false");
  EXPECT_NEAR(match.number("/distance"), std::sqrt(9 - 1.2 * std::sqrt(20.0)), 1e-9);
  EXPECT_GE(match.number("/initial_distance"), match.number("/distance"));
  EXPECT_GT(match.number("/seconds"), 0);
  EXPECT_FALSE(match.has("/rotation"));

  const io::Table warp = table("w.csv");
  EXPECT_EQ(match.numbers("/warp/t"), io::to_array(warp.times).values);
  EXPECT_EQ(match.numbers("/warp/s"), io::to_array(warp.values).values);
  EXPECT_THAT(folder.read("c.csv"), testing::StartsWith("Time,east,north\n10,"));
  const Matrix<double> aligned = table("c.csv").values;
  EXPECT_TRUE(near(aligned.row(1) - aligned.row(0), Matrix<double>{{0.75, 1}}, 1e-6));
  EXPECT_THAT(folder.read("m.svg"), HasSubstr("Corresponding points"));
}

TEST_F(Curves, AlignFactorsOutStartRotationAndScale) {
  folder.write("a.csv", "x,y\n0,0\n4,0\n4,1\n1,3\n");
  folder.write("b.csv", "x,y\n-2,8\n-6,2\n0,0\n0,8\n");  // Turned left, doubled, from point 2.
  const Outcome match = run(folder, "align a.csv b.csv --closed --rotation --scale --json");
  ASSERT_TRUE(succeeds(match));
  EXPECT_LT(match.number("/distance"), 1e-6);
  EXPECT_NEAR(match.number("/rotation/0/1"), 1, 1e-6);
  EXPECT_NEAR(match.number("/scale"), 0.5, 1e-9);
  EXPECT_NEAR(match.number("/warp/s/0"), 0.5, 1e-6);
}

TEST_F(Curves, ColumnsAreMatchedByTheirHeadings) {
  folder.write("a.csv", "x,y\n0,0\n4,0\n4,1\n");
  folder.write("b.csv", "Y,X\n0,0\n0,4\n1,4\n");
  EXPECT_LT(run(folder, "align a.csv b.csv --json").number("/distance"), 1e-9);
}

TEST_F(Curves, APathEndsAtItsInputs) {
  folder.write("a.csv", "x,y\n0,0\n1,0\n");
  folder.write("b.csv", "x,y\n0,0\n9,0\n");
  // Halfway, the geodesic has the length ((1 + 3) / 2)^2, and the others (1 + 9) / 2.
  for (const auto& [path, middle] :
       {std::pair{"geodesic", 4.0}, {"aligned", 5.0}, {"linear", 5.0}}) {
    ASSERT_TRUE(succeeds(run(
        folder,
        std::string("interpolate a.csv b.csv -o p.npy --plot p.svg --steps 3 --path ") + path)));
    const io::Array steps = *io::read_npy(folder / "p.npy");
    ASSERT_EQ(steps.shape[0], 3);
    const auto length = [&](Index k) {
      return steps.slice(k)(steps.shape[1] - 1, 0) - steps.slice(k)(0, 0);
    };
    EXPECT_TRUE(near(Eigen::Vector3d(length(0), length(1), length(2)),
                     Eigen::Vector3d(1, middle, 9), 1e-9));
  }
  ASSERT_TRUE(succeeds(run(folder, "interpolate a.csv b.csv -o p.csv --steps 2")));
  EXPECT_THAT(folder.read("p.csv"), testing::StartsWith("step,x,y\n0,0,0\n"));
}

TEST_F(Curves, MergedShardsEqualOneRunBitForBit) {
  write_random_curves("all.npy", 1);
  const Outcome whole = run(folder, "distances all.npy --closed --rotation -o whole.csv --json");
  ASSERT_TRUE(succeeds(whole));
  EXPECT_EQ(whole.number("/count"), 6);
  EXPECT_EQ(whole.number("/pairs"), 15);
  const Matrix<double> matrix = table("whole.csv").values;
  EXPECT_TRUE(near(matrix, matrix.transpose(), 0));
  EXPECT_EQ((matrix.array() > 0).count(), 30);
  ASSERT_TRUE(
      succeeds(run_script(folder,
                          "for i in 0 1 2 3; do \"$DIFFEO\" distances all.npy --closed --rotation "
                          "--threads $((i + 1)) --shard $i/4 -o $i.shard; done")));
  ASSERT_TRUE(succeeds(run(folder, "merge 2.shard 0.shard 3.shard 1.shard -o merged.csv")));
  EXPECT_EQ(folder.read("merged.csv"), folder.read("whole.csv"));
}

TEST_F(Curves, MergeRefusesShardsThatDoNotBelongTogether) {
  write_random_curves("all.npy", 1);
  write_random_curves("other.npy", 2);
  for (const char* arguments :
       {"all.npy --shard 0/2 -o 0.shard", "all.npy --shard 1/2 -o 1.shard",
        "other.npy --shard 1/2 -o inputs.shard", "all.npy --shard 1/3 -o count.shard",
        "all.npy --shard 1/2 --depth 3 -o depth.shard"}) {
    ASSERT_TRUE(succeeds(run(folder, std::string("distances ") + arguments)));
  }
  std::string bytes = folder.read("1.shard");
  folder.write("short.shard", bytes.substr(0, bytes.size() - 8));
  bytes.back() ^= 1;
  folder.write("flipped.shard", bytes);
  const std::pair<std::string, const char*> cases[] = {
      {"", "missing: 1"},
      {"1.shard 0.shard", "shard 0 is repeated"},
      {"inputs.shard", "other inputs"},
      {"count.shard", "one of 3"},
      {"depth.shard", "--depth 3, but 0.shard with --depth 7"},
      {"short.shard", "cut short"},
      {"flipped.shard", "damaged"},
      {"all.npy", "no shard"}};
  for (const auto& [others, message] : cases) {
    EXPECT_TRUE(fails_with(run(folder, "merge 0.shard " + others + " -o d.npy"), 1, message));
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "d.npy"));
}

TEST_F(Curves, DistancesResumeFromTheShardsOfTheSameRunOnly) {
  // 33 functions have 528 pairs, which are computed as two shards.
  const io::Array functions = io::to_array(Random(3).normal<double>(33, 4), {33, 4});
  ASSERT_TRUE(succeeds(io::write_npy(folder / "all.npy", functions)));
  ASSERT_TRUE(succeeds(run(folder, "distances all.npy -o whole.csv")));
  std::filesystem::create_directory(folder / "d.csv.unfinished");
  ASSERT_TRUE(succeeds(run(folder, "distances all.npy --shard 0/2 -o d.csv.unfinished/0.shard")));
  ASSERT_TRUE(
      succeeds(run(folder, "distances all.npy --scale --shard 1/2 -o d.csv.unfinished/1.shard")));
  EXPECT_EQ(run(folder, "distances all.npy -o d.csv --json").number("/resumed"), 264);
  EXPECT_EQ(folder.read("d.csv"), folder.read("whole.csv"));
  EXPECT_FALSE(std::filesystem::exists(folder / "d.csv.unfinished/0.shard"));
  EXPECT_TRUE(std::filesystem::exists(folder / "d.csv.unfinished/1.shard"));
}

TEST_F(Curves, TheMeanOfFunctionsKeepsTheirUnits) {
  // One bump of height 3 over a level of 100, at the ages 14, 15 and 16.
  io::Table bumps{.names = {"early", "middle", "late"},
                  .values = Matrix<double>(41, 3),
                  .times = Vector<double>::LinSpaced(41, 10, 20)};
  for (int k = 0; k < 3; ++k) {
    bumps.values.col(k) = 100 + 3 * (-(bumps.times.array() - 14 - k).square()).exp();
  }
  ASSERT_TRUE(succeeds(io::write_table(folder / "bumps.csv", bumps)));
  const Outcome mean =
      run(folder,
          "mean bumps.csv --each-column -o mean.csv --components 2 --aligned aligned.csv "
          "--warp warps.csv --scores scores.csv --plot modes.svg --json");
  ASSERT_TRUE(succeeds(mean));
  EXPECT_EQ(mean.numbers("/explained").size(), 2);
  const io::Table curve = table("mean.csv");
  Index peak = 0;
  EXPECT_NEAR(curve.values.col(0).maxCoeff(&peak), 103, 0.1);
  EXPECT_NEAR(curve.times[peak], 15, 0.26);
  EXPECT_TRUE(near(table("warps.csv").values.row(peak), Matrix<double>{{14, 15, 16}}, 0.26));
  EXPECT_THAT(table("aligned.csv").names, ElementsAre("early", "middle", "late"));
  EXPECT_THAT(folder.read("scores.csv"),
              testing::StartsWith("shape,component_1,component_2\nearly,"));
  EXPECT_THAT(folder.read("modes.svg"), HasSubstr("Mode 2"));
}

}  // namespace diffeo::test::curves_test
