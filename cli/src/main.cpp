// The diffeo command: parses the arguments, runs one command, and prints its summary or its error.
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <system_error>

#include "command.hpp"
#include "diffeo/core/range.hpp"
#include "diffeo/workflows/threads.hpp"
#include "parse.hpp"
#include "slips.hpp"

namespace diffeo::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

/// In the order of the help.
Commands all_commands() {
  Commands all;
  for (const auto some :
       {pair_commands, distance_commands, mean_commands, shape_model_commands, study_commands,
        warp_commands, motion_commands, fit_commands, model_commands, cluster_commands}) {
    std::ranges::move(some(), std::back_inserter(all));
  }
  return all;
}

int complain(std::string message, int status) {
  std::ranges::replace_if(
      message, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  std::fprintf(stderr, "diffeo: %s\n", message.c_str());
  return status;
}

int print_result(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return 0;
  return complain("cannot write the result: " + std::generic_category().message(errno), kFailed);
}

/// Stops at once, by the same signal, so that a shell loop stops too. No file is left half written.
void on_interrupt(int signal) {
  io::discard_unfinished_file();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);  // As by nohup.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A file past its quota is then an ordinary error.
}

void declare_common_options(Context& context) {
  Options& options = context.options;
  options.heading("Options");
  options.flag("--json", context.json, "Print one JSON object, at full precision");
  options.value("--threads", "N", &context.threads, "Threads to use [every core]");
  options.value("--seed", "N", &context.seed, "Seed of the random numbers [0]");
}

Result<void> check_usage(const Command& command, const Context& context) {
  DIFFEO_TRY(
      check_range("threads", context.threads, {.at_least = 0, .at_most = workflows::kMaxThreads}));
  for (const Option& option : context.options.all()) {
    if (option.formats.empty()) continue;
    for (const Path& path : option.paths()) {
      DIFFEO_TRY(workflows::check_format(path, option.formats, option.names));
    }
  }
  return command.validate();
}

Result<Summary> run_command(Command& command, Context& context,
                            std::span<const char* const> words) {
  DIFFEO_TRY(check_for_forgotten_name(context.options, words));
  DIFFEO_TRY(io::check_outputs(context.options.paths(Option::Role::output),
                               context.options.paths(Option::Role::input)));
  DIFFEO_ASSIGN(const Summary summary, command.run(context));
  return context.preface.append(summary).add("seconds", context.seconds);
}

int run_diffeo(int argc, const char* const* argv) {
  const Commands commands = all_commands();
  std::vector<Context> contexts(commands.size());
  std::vector<Syntax> syntaxes;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    commands[i]->declare(contexts[i].options);
    declare_common_options(contexts[i]);
    const Command::Help help = commands[i]->help();
    syntaxes.push_back({help.name, help.purpose, help.example, &contexts[i].options});
  }
  const Parsed parsed = parse_arguments(syntaxes, argc, argv);
  if (parsed.outcome == Parsed::Outcome::print) return print_result(parsed.text);
  if (parsed.outcome == Parsed::Outcome::bad_usage) return complain(parsed.text, kBadUsage);

  Command& command = *commands[parsed.command];
  Context& context = contexts[parsed.command];
  if (const Result<void> usage = check_usage(command, context); !usage) {
    return complain(context.options.in_terms_of_options(usage.error()), kBadUsage);
  }
  if (context.threads == 0) context.threads = workflows::default_threads();
  handle_signals();
  const Result<Summary> summary = run_command(command, context, {argv, argv + argc});
  context.bar.clear();
  if (!summary) return complain(context.options.in_terms_of_options(summary.error()), kFailed);
  return print_result(context.json ? summary->json() + '\n' : summary->text());
}

}  // namespace
}  // namespace diffeo::cli

int main(int argc, char** argv) {
  using namespace diffeo::cli;
  try {
    return run_diffeo(argc, argv);
  } catch (const std::bad_alloc&) {
    return complain("there is not enough memory", kFailed);
  } catch (const std::exception& error) {
    return complain(std::string("internal error: ") + error.what(), kFailed);
  }
}
