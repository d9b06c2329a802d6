#include <csignal>

#include "cli/run.hpp"
#include "diffeo/io/flow.hpp"
#include "diffeo/io/motion.hpp"
#include "diffeo/io/table.hpp"
#include "support/expect.hpp"
#include "support/moons.hpp"

namespace diffeo::test::flow_test {

class FlowCommand : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(io::write_table(folder / "moons.csv", {.values = moons(200, 1)}));
    for (const std::string name : {"continuous", "motion", "residual_2d"}) {
      std::filesystem::copy(DIFFEO_SOURCE_DIR "/tests/fixtures/flows/" + name + ".safetensors",
                            folder.path());
    }
  }

  Matrix<double> table(const std::string& name) const {
    return io::read_table(folder / name)->values;
  }

  const Scratch folder;
};

TEST_F(FlowCommand, FitsScoresAndSamples) {
  const std::string fit =
      "flow fit moons.csv --model residual --blocks 2 --width 8 --steps 30 --json";
  const Outcome fitted = run(folder, fit + " -o a.safetensors --threads 1 --plot fit.svg");
  ASSERT_TRUE(succeeds(fitted));
  EXPECT_GT(fitted.number("/validation_log_density"), fitted.number("/gaussian_log_density"));
  EXPECT_LT(fitted.number("/lipschitz_bound"), 1);
  EXPECT_NE(folder.read("fit.svg").find("Learning curve"), std::string::npos);
  ASSERT_TRUE(succeeds(run(folder, fit + " -o b.safetensors --threads 2")));
  EXPECT_EQ(folder.read("a.safetensors"), folder.read("b.safetensors"));

  const Outcome scored = run(folder, "flow score a.safetensors moons.csv -o scores.csv --json");
  ASSERT_TRUE(succeeds(scored));
  EXPECT_EQ(table("scores.csv").size(), 200);
  EXPECT_NEAR(table("scores.csv").mean(), scored.number("/mean_log_density"), 1e-12);

  ASSERT_TRUE(succeeds(run(folder, "flow sample a.safetensors -n 500 -o fresh.csv")));
  EXPECT_TRUE(near(table("fresh.csv").colwise().mean(), RowVector<double>{{0.5, 0.25}}, 0.2));
}

TEST_F(FlowCommand, TakesTextAndGivenColumns) {
  Random random(1);
  std::string text = "kind,size,count\nNA,1,1\n";
  for (int i = 0; i < 300; ++i) {
    const double size = (i % 2 == 0 ? 10 : 20) + random.normal();
    text += (i % 2 == 0 ? "small," : "large,") + std::to_string(size) + ',' +
            std::to_string(random.below(3)) + '\n';
  }
  folder.write("things.csv", text);
  const std::string fit = "flow fit things.csv --blocks 2 --steps 20 --json ";
  const Outcome joint = run(folder, fit + "-o joint.safetensors --bounds size=0:,count=0:2");
  ASSERT_TRUE(succeeds(joint));
  EXPECT_EQ(joint.number("/samples"), 300);
  ASSERT_TRUE(succeeds(run(folder, "flow sample joint.safetensors -n 50 -o fresh.csv")));
  const io::TextTable fresh = *io::read_text_table(folder / "fresh.csv");
  EXPECT_EQ(fresh.names, (std::vector<std::string>{"size", "count", "kind"}));
  for (const auto& row : fresh.rows) {
    EXPECT_TRUE(row.cells[1] == "0" || row.cells[1] == "1" || row.cells[1] == "2");
    EXPECT_TRUE(row.cells[2] == "small" || row.cells[2] == "large");
  }
  ASSERT_TRUE(succeeds(run(folder, "flow score joint.safetensors things.csv --latent z.csv")));
  EXPECT_EQ(io::read_text_table(folder / "z.csv")->rows.size(), 301U);

  ASSERT_TRUE(succeeds(run(folder, fit + "-o given.safetensors --given kind,count")));
  folder.write("given.csv", "count,kind\n1,large\n0,small\n");
  const std::string sample = "flow sample given.safetensors -o out.csv ";
  ASSERT_TRUE(succeeds(run(folder, sample + "--given given.csv --quantiles 0.5,0.975")));
  EXPECT_TRUE(near(table("out.csv"), Matrix<double>{{20, 22, 1}, {10, 12, 0}}, 0.7));
  ASSERT_TRUE(succeeds(run(folder, sample + "--given given.csv -n 100")));
  EXPECT_NEAR(table("out.csv").col(0).head(100).mean(), 20, 0.5);
  EXPECT_TRUE(fails_with(run(folder, sample + "-n 1"), 1, "--given"));
  folder.write("given.csv", "count,kind\n1,huge\n");
  EXPECT_TRUE(fails_with(run(folder, sample + "--given given.csv"), 1, "has not seen \"huge\""));
}

TEST_F(FlowCommand, ScoresAndSamplesAMixture) {
  std::filesystem::copy(DIFFEO_SOURCE_DIR "/tests/fixtures/mixtures/moons.safetensors",
                        folder.path());
  ASSERT_TRUE(succeeds(run(folder, "flow sample moons.safetensors -n 300 -o drawn.npy")));
  const auto score = [&](const std::string& command) {
    return run(folder, command + " moons.safetensors drawn.npy -o out.csv --json")
        .number("/mean_log_density");
  };
  EXPECT_NEAR(score("flow score"), score("classify"), 1e-12);
}

TEST_F(FlowCommand, DrawsFromAMixtureWhatItsColumnsCanHold) {
  Random random(0);
  std::string text = "visits,wait\n";
  for (int i = 0; i < 3000; ++i) {
    const auto visits = static_cast<int>(random.uniform(0, 4)) + (i % 2 == 0 ? 0 : 40);
    text += std::to_string(visits) + ',' + std::to_string(-std::log(random.uniform())) + '\n';
  }
  folder.write("clinic.csv", text);
  ASSERT_TRUE(succeeds(
      run(folder, "cluster clinic.csv -k 2 --model gaussian -o c.csv --save m.safetensors")));
  ASSERT_TRUE(succeeds(run(folder, "flow sample m.safetensors -n 2000 -o drawn.npy")));
  const Eigen::ArrayXXd drawn = table("drawn.npy");
  const Eigen::ArrayXd visits = drawn.col(0);
  EXPECT_TRUE((visits == visits.round() && visits >= 0 && visits <= 43).all());
  EXPECT_NEAR((visits >= 40).cast<double>().mean(), 0.5, 0.05);
  EXPECT_GT(drawn.col(1).minCoeff(), 0);
}

TEST_F(FlowCommand, MatchesColumnsByName) {
  const auto score = [&](const char* text) {
    folder.write("one.csv", text);
    return run(folder, "flow score continuous.safetensors one.csv --json");
  };
  const double expected = score("x,y\n1,2\n").number("/mean_log_density");
  for (const char* same : {"y,x\n2,1\n", "1,2\n", "age,y,x\n7,2,1\n"}) {
    EXPECT_EQ(score(same).number("/mean_log_density"), expected) << same;
  }
  for (const char* other : {"y,z\n1,2\n", "Y,X\n2,1\n"}) {
    EXPECT_TRUE(fails_with(score(other), 1, "lacks the model's column \"x\""));
  }
  EXPECT_TRUE(fails_with(score("1,2,3\n"), 1, "is 3; the model takes 2"));
}

TEST_F(FlowCommand, InterpolatesThroughEveryEnd) {
  folder.write("ends.csv", "-1,1\n1,1\n0,0\n");
  const Outcome path =
      run(folder, "flow interpolate continuous.safetensors ends.csv -o path.csv --steps 5 --json");
  ASSERT_TRUE(succeeds(path));
  EXPECT_EQ(path.numbers("/log_density").size(), 9U);
  EXPECT_EQ(table("path.csv").row(4), (RowVector<double>{{1, 1}}));
}

TEST_F(FlowCommand, KeepsTheShapeOfArraysAndMotions) {
  ASSERT_TRUE(succeeds(run(folder, "flow sample residual_2d.safetensors -n 4 -o windows.npy")));
  EXPECT_EQ(io::read_npy(folder / "windows.npy")->shape, (std::vector<Index>{4, 3, 2}));

  ASSERT_TRUE(succeeds(run(folder, "flow sample motion.safetensors -n 7 -o poses.csv")));
  ASSERT_TRUE(
      succeeds(run(folder, "flow sample motion.safetensors -n 7 -o poses.bvh --plot poses.html")));
  const auto score = [&](const std::string& file) {
    return run(folder, "flow score motion.safetensors --json " + file).number("/mean_log_density");
  };
  EXPECT_NEAR(score("poses.bvh"), score("poses.csv"), 1e-3);
  EXPECT_TRUE(fails_with(run(folder, "flow sample continuous.safetensors -n 1 -o a.bvh"), 1,
                         "for motions"));
}

TEST_F(FlowCommand, AnInterruptKeepsTheBestModelAndTheOldOne) {
  std::signal(SIGHUP,
              SIG_DFL);  // Under nohup the command would inherit, and respect, an ignored one.
  // The command reads a pipe, so that it is known to be running before the signal comes.
  const std::string old = folder.read("continuous.safetensors");
  for (const auto& [signal, number] : {std::pair{"TERM", "1"}, {"HUP", "2"}}) {
    const Outcome outcome = run_script(folder, std::string("signal=") + signal + R"(
      mkfifo $signal.csv
      $DIFFEO flow fit $signal.csv -o continuous.safetensors --steps 100000000 --width 4 --blocks 1 --threads 1 &
      cat moons.csv > $signal.csv; sleep 0.5; kill -$signal $!; wait $!)");
    const std::string kept = std::string("continuous.interrupted-") + number + ".safetensors";
    EXPECT_TRUE(fails_with(outcome, 1, "the best model so far is in " + kept));
    EXPECT_EQ(folder.read("continuous.safetensors"), old);
    EXPECT_TRUE(succeeds(io::load_flow(folder / kept)));
  }
}

TEST_F(FlowCommand, SavesNothingAfterAnError) {
  const std::string fit = "flow fit moons.csv -o a.safetensors ";
  EXPECT_TRUE(fails_with(run(folder, fit + "--model residual --learning-rate 1e6"), 1, "diverged"));
  EXPECT_TRUE(fails_with(run(folder, fit + "--width 99999"), 2, "width is 99999"));
  EXPECT_TRUE(fails_with(run(folder, fit + "--weights moons.csv"), 1, "weights are one"));
  EXPECT_FALSE(std::filesystem::exists(folder / "a.safetensors"));
  EXPECT_TRUE(fails_with(run(folder, "flow sample continuous.safetensors -n 99999999999 -o a.csv"),
                         1, "it must be from"));
}

TEST_F(FlowCommand, ExportsAHeader) {
  const Outcome exported = run(folder, "export continuous.safetensors -o banana.hpp --json");
  ASSERT_TRUE(succeeds(exported));
  EXPECT_EQ(exported.number("/constant_bytes"), 32 * 4 + 6 * 8);
  EXPECT_NE(folder.read("banana.hpp").find("namespace banana_model {"), std::string::npos);
}

}  // namespace diffeo::test::flow_test
