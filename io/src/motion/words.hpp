/// @file
/// The motion formats as lines of words, in and out.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "diffeo/core/result.hpp"
#include "diffeo/shape/motion/motion.hpp"
#include "numbers.hpp"

namespace diffeo::io {

/// The first line of the ASF files that diffeo writes, and may therefore replace.
inline constexpr std::string_view kAsfSignature = "# Written by diffeo";
/// The most words in the name of an Acclaim bone. Each run of them has to be looked up.
inline constexpr int kMaxNameWords = 16;
/// With its space. It only serves to guess how many numbers a file holds.
inline constexpr std::size_t kTypicalNumberBytes = 7;

class Words {
 public:
  /// In the Acclaim formats, commas and parentheses are white space, and # starts a comment
  /// anywhere. In BVH only a whole line can be a comment.
  enum class Syntax : std::uint8_t { bvh, acclaim };

  Words(std::string_view text, Syntax syntax);

  /// Moves to the next line that has a word. False at the end of the text.
  bool next_line();
  /// Whether the line has no more words.
  bool at_line_end();
  /// The next word of the line, or "".
  std::string_view word();
  /// The next word in lower case, from a later line if need be; "" at the end of the text.
  std::string keyword();
  /// The words left on the line, as one.
  std::string_view rest_of_line();

  /// The next word of the line as a finite number.
  Result<double> number();
  Result<shape::Vector3> vector();
  /// Fills `values` with all that is left of the line. `what` names its owner in an error.
  Result<void> numbers(std::span<double> values, std::string_view what);

  /// The longest run of at most `limit` words that has a number in `names`, or kNoJoint.
  template <class Names>
  Index name_among(const Names& names, int limit) {
    if (at_line_end()) return shape::kNoJoint;
    const char* start = next_;
    const char* end = next_;
    Index found = shape::kNoJoint;
    for (int count = 0; count < limit && !word().empty(); ++count) {
      const auto entry = names.find(std::string_view(start, next_ - start));
      if (entry == names.end()) continue;
      found = entry->second;
      end = next_;
    }
    next_ = end;
    return found;
  }

  Index line() const { return line_; }
  template <class... Parts>
  Error error(const Parts&... parts) const {
    return fail("line ", line_ > 0 ? line_ : 1, ": ", parts...);
  }
  Error too_many(std::string_view things, Index limit) const {
    return error("the file has more than the limit of ", limit, " ", things);
  }
  /// One range for both formats, so that what is read from one can be written to the other.
  Result<void> check_frame_time(double seconds) const {
    if (seconds >= 1e-9 && seconds <= 1e9) return {};
    return error("a frame lasts ", seconds, " s; it must be from 1e-9 to 1e9");
  }

 private:
  bool is_space(char c) const;
  bool ends_line(char c) const;

  const char* next_;
  const char* end_;
  Syntax syntax_;
  Index line_ = 0;
  NumberScanner scanner_;
};

int word_count(std::string_view name);
/// The most words in any joint's name.
int longest_name(const shape::Skeleton& skeleton);

/// Appends a space and the number, rounded to nine decimals. Not all readers take an exponent.
void append_number(std::string& text, double number);
void append_vector(std::string& text, const shape::Vector3& vector);

}  // namespace diffeo::io
