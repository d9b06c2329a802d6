/// @file
/// How a command declares its arguments. Each is bound to a variable, whose value is the default.
///
///     options.input("DATA", data_, "The samples").required();
///     options.output("-o,--output", output_, "Their densities", kTableFormats).required();
///     options.value("--steps", "N", steps_, "Training steps");
///     options.choice("--model", model_, {"residual", "cnf"}, "The kind of flow");
///
/// A name without a dash is positional. Only parse.cpp knows CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace diffeo::cli {

using Path = std::filesystem::path;

/// Extensions, with their dots and separated by spaces.
using Formats = std::string_view;
inline constexpr Formats kTableFormats = ".csv .tsv .txt .npy";

struct Option {
  /// One of some words, which stands for its position among them.
  struct Choice {
    std::vector<std::string> words;
    std::function<std::size_t()> get;
    std::function<void(std::size_t)> set;
  };
  using Target = std::variant<bool*, int*, std::ptrdiff_t*, std::uint64_t*, double*, std::string*,
                              Path*, std::vector<Path>*, Choice>;
  enum class Role : std::uint8_t { setting, input, output };

  Option& required() {
    is_required = true;
    return *this;
  }
  /// The value as a user would type it. A file gives none.
  std::string value_text() const;
  /// The files that it names.
  std::vector<Path> paths() const;

  std::string names;
  std::string placeholder;
  Target target;
  std::string help;
  std::string heading;
  Role role = Role::setting;
  std::string formats;  ///< Of an output; empty for any.
  bool is_required = false;
  bool given = false;
};

class Options {
 public:
  /// The title in the help of the options that follow.
  void heading(std::string title) { heading_ = std::move(title); }

  Option& flag(std::string names, bool& target, std::string help);
  /// A number or a text. The help shows the default, unless that is 0 or empty.
  Option& value(std::string names, std::string placeholder, Option::Target target,
                std::string help);

  /// `words` name the enumerators, in their order.
  template <class Enum>
  Option& choice(std::string names, Enum& target, std::vector<std::string> words,
                 std::string help) {
    return value(
        std::move(names), "",
        Option::Choice{std::move(words), [&target] { return static_cast<std::size_t>(target); },
                       [&target](std::size_t i) { target = static_cast<Enum>(i); }},
        std::move(help));
  }

  Option& input(std::string names, Path& target, std::string help);
  Option& input(std::string names, std::vector<Path>& target, std::string help);
  /// Before the command runs, an output is checked to be writable, of one of these formats, and
  /// none of the inputs. The path stays empty if the user does not ask for it.
  Option& output(std::string names, Path& target, std::string help, Formats formats);

  /// Whether the user gave the option with this long name, such as "--method".
  bool given(std::string_view name) const;
  std::vector<Path> paths(Option::Role role) const;
  /// A library's "learning_rate is ..." as "--learning-rate is ...", if the user gave that.
  std::string in_terms_of_options(const std::string& error) const;

  std::deque<Option>& all() { return options_; }
  const std::deque<Option>& all() const { return options_; }

 private:
  std::deque<Option> options_;
  std::string heading_ = "Options";
};

}  // namespace diffeo::cli
