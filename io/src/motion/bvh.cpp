// A BVH file is a HIERARCHY of nested joints, and then a MOTION with one line for each frame.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "array/memory.hpp"
#include "diffeo/io/motion.hpp"
#include "diffeo/io/text.hpp"
#include "diffeo/shape/motion/conform.hpp"
#include "motion/words.hpp"

namespace diffeo::io {
namespace {

/// In the order of shape::Channel.
constexpr std::array<std::string_view, 6> kBvhChannels = {"Xposition", "Yposition", "Zposition",
                                                          "Xrotation", "Yrotation", "Zrotation"};

Result<void> expect(Words& words, std::string_view expected) {
  const std::string found = words.keyword();
  if (found == lower_case(expected)) return {};
  if (found.empty()) return words.error("the file ends before ", expected);
  return words.error("expected ", expected, ", but found ", excerpt(found));
}

Result<void> parse_channels(Words& words, shape::Joint& joint) {
  DIFFEO_ASSIGN(const double count, words.number());
  while (!words.at_line_end()) {
    const std::string word = lower_case(words.word());
    const auto* known = std::find_if(kBvhChannels.begin(), kBvhChannels.end(),
                                     [&](auto name) { return lower_case(name) == word; });
    if (known == kBvhChannels.end()) return words.error("unknown channel ", excerpt(word));
    const auto channel = static_cast<shape::Channel>(known - kBvhChannels.begin());
    if (std::count(joint.channels.begin(), joint.channels.end(), channel) > 0) {
      return words.error("the channel ", *known, " comes twice");
    }
    joint.channels.push_back(channel);
  }
  if (count == static_cast<double>(joint.channels.size())) return {};
  return words.error("CHANNELS announces ", count, ", but lists ", joint.channels.size());
}

/// Reads a joint's name and its opening brace.
Result<void> open_joint(Words& words, shape::Skeleton& skeleton, Index parent) {
  std::string_view name = words.rest_of_line();
  // The brace may stand on this line. If another follows, this one is part of the name.
  const bool has_brace = name.ends_with('{') && Words(words).keyword() != "{";
  if (has_brace) name = trim(name.substr(0, name.size() - 1));
  if (name.empty()) return words.error("the joint has no name");
  if (skeleton.find(name) != shape::kNoJoint) {
    return words.error("a second joint is called ", excerpt(name));
  }
  if (skeleton.size() == shape::kMaxJoints) {
    return words.too_many("joints", shape::kMaxJoints);
  }
  skeleton.joints.push_back({.name = std::string(name), .parent = parent});
  return has_brace ? Result<void>() : expect(words, "{");
}

Result<shape::Vector3> parse_end_site(Words& words) {
  if (!words.rest_of_line().ends_with('{')) DIFFEO_TRY(expect(words, "{"));
  DIFFEO_TRY(expect(words, "OFFSET"));
  DIFFEO_ASSIGN(shape::Vector3 tip, words.vector());
  DIFFEO_TRY(expect(words, "}"));
  return tip;
}

Result<shape::Skeleton> parse_joints(Words& words) {
  shape::Skeleton skeleton;
  DIFFEO_TRY(expect(words, "HIERARCHY"));
  DIFFEO_TRY(expect(words, "ROOT"));
  DIFFEO_TRY(open_joint(words, skeleton, shape::kNoJoint));
  std::vector<bool> has_offset;
  for (Index current = 0; current != shape::kNoJoint;) {
    shape::Joint& joint = skeleton.joints[current];
    has_offset.resize(skeleton.size());
    const std::string keyword = words.keyword();
    if (keyword == "offset" && !has_offset[current]) {
      DIFFEO_ASSIGN(joint.offset, words.vector());
      has_offset[current] = true;
    } else if (keyword == "channels" && current == skeleton.size() - 1) {
      DIFFEO_TRY(parse_channels(words, joint));
    } else if (keyword == "joint") {
      DIFFEO_TRY(open_joint(words, skeleton, current));
      current = skeleton.size() - 1;
    } else if (keyword == "end") {
      DIFFEO_ASSIGN(joint.tip, parse_end_site(words));
    } else if (keyword == "}") {
      if (!has_offset[current]) return words.error("joint ", joint.name, " has no OFFSET");
      current = joint.parent;
    } else if (keyword.empty()) {
      return words.error("the file ends inside joint ", joint.name);
    } else {
      return words.error("unexpected ", excerpt(keyword), " in joint ", joint.name);
    }
  }
  return skeleton;
}

/// The number on a line such as "Frame Time: 0.04".
Result<double> parse_setting(Words& words, std::string_view label) {
  if (!words.next_line()) return words.error("the file ends before \"", label, ":\"");
  const std::string_view line = words.rest_of_line();
  const std::size_t colon = std::min(line.find(':'), line.size() - 1);
  const auto letters = [](std::string_view text) {
    std::string lower = lower_case(text);
    std::erase_if(lower, [](char c) { return c == ' ' || c == '\t'; });
    return lower;
  };
  const std::optional<double> value = parse_number(trim(line.substr(colon + 1)));
  if (letters(line.substr(0, colon)) != letters(label) || !value || !(*value > 0) ||
      !std::isfinite(*value)) {
    return words.error("expected \"", label, ":\" and a positive number, but found ",
                       excerpt(line));
  }
  return *value;
}

/// The same poses on the channels of a BVH file, with the joints in depth-first order.
shape::Motion as_bvh(const shape::Motion& motion) {
  const shape::Skeleton& old = motion.skeleton;
  shape::Skeleton skeleton{.fixed_axes = old.fixed_axes};
  std::vector<std::pair<Index, Index>> stack = {{0, shape::kNoJoint}};  // Joints and new parents.
  while (!stack.empty()) {
    const auto [source, parent] = stack.back();
    stack.pop_back();
    shape::Joint joint = old.joints[source];
    joint.parent = parent;
    joint.axes.setIdentity();
    shape::complete_rotations(joint);
    if (joint.translates() || source == 0) shape::complete_translations(joint);
    for (Index child = old.size() - 1; child > source; --child) {
      if (old.joints[child].parent == source) stack.emplace_back(child, skeleton.size());
    }
    skeleton.joints.push_back(std::move(joint));
  }
  shape::set_fixed_axes(skeleton, false);
  shape::Motion result = shape::with_skeleton(motion, std::move(skeleton));
  shape::make_continuous(result);
  return result;
}

/// Appends a joint with all below it, and returns the joint that comes next.
Index append_joint(std::string& text, const shape::Skeleton& skeleton, Index j, int depth) {
  const shape::Joint& joint = skeleton.joints[j];
  const std::string indent(depth, '\t');
  text +=
      fmt::format("{0}{1} {2}\n{0}{{\n{0}\tOFFSET", indent, j == 0 ? "ROOT" : "JOINT", joint.name);
  append_vector(text, joint.offset);
  text += fmt::format("\n{}\tCHANNELS {}", indent, joint.channels.size());
  for (const shape::Channel channel : joint.channels) {
    text += fmt::format(" {}", kBvhChannels[static_cast<std::size_t>(channel)]);
  }
  text += '\n';
  Index next = j + 1;
  while (next < skeleton.size() && skeleton.joints[next].parent == j) {
    next = append_joint(text, skeleton, next, depth + 1);
  }
  if (joint.tip || next == j + 1) {
    text += fmt::format("{0}\tEnd Site\n{0}\t{{\n{0}\t\tOFFSET", indent);
    append_vector(text, joint.tip.value_or(shape::Vector3::Zero()));
    text += fmt::format("\n{}\t}}\n", indent);
  }
  text += indent + "}\n";
  return next;
}

}  // namespace

Result<shape::Motion> parse_bvh(std::string_view text) {
  DIFFEO_TRY(as_text(text));
  Words words(text, Words::Syntax::bvh);
  shape::Motion motion;
  DIFFEO_ASSIGN(motion.skeleton, parse_joints(words));
  const Index channels = motion.skeleton.channel_count();
  if (channels == 0) return words.error("no joint has any channels");
  if (Words ahead = words; ahead.keyword() == "root") {
    return ahead.error("a second skeleton starts here; export one figure to each file");
  }
  DIFFEO_TRY(expect(words, "MOTION"));
  DIFFEO_ASSIGN(const double announced, parse_setting(words, "Frames"));
  const Index announced_on = words.line();
  if (announced > shape::kMaxFrames) {
    return words.too_many("frames", shape::kMaxFrames);
  }
  DIFFEO_ASSIGN(motion.frame_time, parse_setting(words, "Frame Time"));
  DIFFEO_TRY(words.check_frame_time(motion.frame_time));

  std::vector<double> values;
  values.reserve(text.size() / kTypicalNumberBytes);
  Index frames = 0;
  for (; words.next_line(); ++frames) {
    values.resize(values.size() + channels);
    DIFFEO_TRY(words.numbers(std::span(values).last(channels), "the frame"));
  }
  if (static_cast<double>(frames) != announced) {
    const Error count = fail("line ", announced_on, ": it announces ", announced,
                             " frames, but the file has ", frames);
    // Some exporters leave their rest pose out of the count. Too few frames are a damaged file.
    if (static_cast<double>(frames) < announced) return count;
    motion.notice = count.message + "; all were read";
  }
  motion.values = matrix_of_rows(values.data(), frames, channels);
  return motion;
}

std::string format_bvh(const shape::Motion& motion) {
  const shape::Motion bvh = as_bvh(motion);
  std::string text = "HIERARCHY\n";
  append_joint(text, bvh.skeleton, 0, 0);
  text += fmt::format("MOTION\nFrames: {}\nFrame Time: {:.9g}\n", bvh.size(), bvh.frame_time);
  text.reserve(text.size() + 15 * bvh.values.size());  // As for " -12.345678901".
  std::string line;
  for (Index frame = 0; frame < bvh.size(); ++frame) {
    line.clear();
    for (const double value : bvh.values.row(frame)) append_number(line, value);
    text.append(line, 1) += '\n';
  }
  return text;
}

}  // namespace diffeo::io
