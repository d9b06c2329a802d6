// What every command has in common: help, exit codes, and care for the user's files.
#include <gmock/gmock.h>

#include <csignal>

#include "cli/run.hpp"

namespace diffeo::test::command_test {

using testing::HasSubstr;

class Command : public testing::Test {
 protected:
  Command() {
    folder.write("a.csv", "x,y\n0,0\n1,0\n1,2\n");
    folder.write("b.csv", "x,y\n0,0\n2,1\n2,2\n");
  }
  Scratch folder;
};

TEST_F(Command, HasAVersionAndHelpWithAnExample) {
  EXPECT_THAT(run(folder, "--version").out, testing::StartsWith("diffeo "));
  for (const std::string name : {"align", "interpolate", "distances", "merge", "mean"}) {
    const Outcome help = run(folder, name + " --help");
    EXPECT_TRUE(succeeds(help));
    EXPECT_THAT(help.out, HasSubstr("Example:\n  diffeo " + name));
  }
}

TEST_F(Command, BadUsageGivesStatus2) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "name a command"},
      {"aline a.csv b.csv", "aline"},
      {"align a.csv", "B is required"},
      {"align a.csv b.csv --method fast", "one of dp, network"},
      {"align a.csv b.csv --depth 2.5", "whole number"},
      {"align a.csv b.csv --depth 99", "depth is 99"},
      {"align a.csv b.csv --penalty nan", "penalty is nan"},
      {"align a.csv b.csv --samples 99999999999", "samples is"},
      {"align a.csv b.csv --threads -1", "threads is -1"},
      {"align a.csv b.csv --warp w.xlsx", ".csv"},
      {"interpolate a.csv b.csv -o p.npy --steps 1", "steps is 1"},
      {"distances a.csv b.csv -o d.shard --shard 2/2", "from 0 to N - 1"},
      {"distances a.csv b.csv -o d.csv --shard 0/2", ".shard"},
      {"mean a.csv b.csv", "--output is required"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_TRUE(fails_with(run(folder, arguments), 2, message)) << arguments;
  }
  EXPECT_EQ(folder.file_count(), 2);
}

TEST_F(Command, BadInputGivesStatus1AndNamesTheFile) {
  const std::pair<const char*, const char*> cases[] = {
      {"x,y\n0,0\n1,nan\n", "c.csv: line 3, column 2"},
      {"x,y\n0,0\n", "c.csv"},
      {"x,y,z\n0,0,0\n1,1,1\n", "c.csv: its points have dimension 3"},
      {"t,x,y\n0,0,0\n1,1,1\n1,2,2\n", "c.csv: "}};
  for (const auto& [text, message] : cases) {
    folder.write("c.csv", text);
    EXPECT_TRUE(fails_with(run(folder, "align a.csv c.csv --warp w.csv"), 1, message)) << text;
  }
  EXPECT_TRUE(fails_with(run(folder, "align a.csv 'no\nfile'"), 1, "no file: cannot read"));
  EXPECT_EQ(folder.file_count(), 3);
}

TEST_F(Command, RefusesAnOutputThatIsAnInputBeforeWritingAnything) {
  const std::string before = folder.read("b.csv");
  EXPECT_TRUE(fails_with(run(folder, "align a.csv b.csv --warp w.csv --aligned ./b.csv"), 1,
                         "also an input"));
  EXPECT_EQ(folder.read("b.csv"), before);
  EXPECT_EQ(folder.file_count(), 2);
}

TEST_F(Command, AFullDiskLeavesTheOldFile) {
  folder.write("m.svg", "old");
  EXPECT_TRUE(
      fails_with(run_script(folder, "ulimit -f 1; \"$DIFFEO\" align a.csv b.csv --plot m.svg"), 1,
                 "m.svg: cannot write"));
  EXPECT_EQ(folder.read("m.svg"), "old");
  EXPECT_EQ(folder.file_count(), 3);
  if (std::filesystem::exists("/dev/full")) {
    EXPECT_TRUE(fails_with(run(folder, "align a.csv b.csv >/dev/full"), 1, "cannot write"));
  }
}

TEST_F(Command, RunningOutOfMemoryOnAnyThreadIsAnError) {
  const std::string capped = "ulimit -v 150000; \"$DIFFEO\" ";
  if (run_script(folder, capped + "--version").status != 0)
    GTEST_SKIP() << "a sanitizer needs more";
  const std::string job = "distances a.csv b.csv a.csv --samples 500000 --threads 2 -o d.csv";
  EXPECT_TRUE(fails_with(run_script(folder, capped + job), 1, "not enough memory"));
}

TEST_F(Command, AnErrorNamesTheOptionAsTyped) {
  EXPECT_TRUE(fails_with(run(folder, "align a.csv b.csv --depth 0"), 2, "--depth is 0"));
  EXPECT_TRUE(fails_with(run(folder, "align a.csv b.csv --threads -1"), 2, "--threads is -1"));
}

TEST_F(Command, AnInterruptLeavesTheOldFile) {
  folder.write("w.csv", "old");
  // Opening the pipe for writing waits until the command is reading it.
  const Outcome stopped = run_script(folder,
                                     "mkfifo c.csv; \"$DIFFEO\" align a.csv c.csv --warp w.csv & "
                                     "exec 3>c.csv; kill $!; wait $!");
  EXPECT_EQ(stopped.status, 128 + SIGTERM);
  EXPECT_EQ(folder.read("w.csv"), "old");
}

TEST_F(Command, AFileNameStaysText) {
  const std::string name = "=<b>&\",.csv";
  folder.write(name, folder.read("b.csv"));
  const Outcome matrix = run(folder, "distances a.csv '" + name + "' -o d.csv --plot d.svg --json");
  ASSERT_TRUE(succeeds(matrix));
  EXPECT_EQ(matrix.text("/names/1"), name);
  EXPECT_THAT(folder.read("d.csv"), testing::StartsWith("a.csv,\"'=<b>&\"\",.csv\"\n"));
  EXPECT_THAT(folder.read("d.svg"), HasSubstr(">=&lt;b&gt;&amp;&quot;,.csv<"));
}

}  // namespace diffeo::test::command_test
