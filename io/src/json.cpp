#include "json.hpp"

#include "diffeo/io/text.hpp"

namespace diffeo::io {

Result<void> check_json_size(std::string_view text) {
  Index depth = 0;
  Index items = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    const bool opens = c == '[' || c == '{';
    if (c == ']' || c == '}') --depth;
    if (opens && ++depth > kMaxJsonDepth) {
      return fail("the JSON has more than the limit of ", kMaxJsonDepth, " levels");
    }
    if ((opens || c == ',') && ++items > kMaxJsonItems) {
      return fail("the JSON has more than the limit of ", kMaxJsonItems, " items");
    }
  }
  return {};
}

Result<Json> parse_json(std::string_view text) {
  DIFFEO_TRY(check_json_size(text));
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded())
    return fail("the file is damaged: ", excerpt(text), " is not valid JSON");
  return json;
}

std::string format_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void JsonFields::refuse(const char* name) {
  if (!result) return;
  result = object.contains(name)
               ? fail("'", name, "' cannot be ", excerpt(format_json(object[name])))
               : fail("'", name, "' is missing");
}

}  // namespace diffeo::io
