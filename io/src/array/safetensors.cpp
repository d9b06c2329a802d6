#include "diffeo/io/safetensors.hpp"

#include <array>
#include <cmath>

#include "array/binary.hpp"
#include "diffeo/io/text.hpp"
#include "json.hpp"

namespace diffeo::io {
namespace {

constexpr std::string_view kMetadataKey = "__metadata__";
constexpr std::size_t kLengthBytes = 8;

/// Appends each value as a T.
template <class T, class Values>
void append_little_endian(std::string& bytes, const Values& values) {
  bytes.resize(bytes.size() + values.size() * sizeof(T));
  char* next = bytes.data() + bytes.size() - values.size() * sizeof(T);
  for (const auto value : values) {
    auto item = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(value));
    if (std::endian::native == std::endian::big) std::ranges::reverse(item);
    next = std::ranges::copy(item, next).out;
  }
}

/// What the header says of one tensor.
struct TensorEntry {
  std::string name;
  const NumberType* type = nullptr;
  std::vector<Index> shape;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

Result<TensorEntry> parse_entry(const std::string& name, const Json& json) {
  JsonFields fields{json};
  const auto dtype = fields.get<std::string>("dtype");
  const auto sizes = fields.get<std::vector<std::uint64_t>>("shape");
  const auto offsets = fields.get<std::vector<std::uint64_t>>("data_offsets");
  DIFFEO_TRY(fields.result);

  const auto type = std::ranges::find(number_types(), dtype, &NumberType::safetensors_name);
  if (type == number_types().end()) {
    return fail("the type ", excerpt(dtype), " is not supported; save it as F32");
  }
  TensorEntry entry{name, &*type};
  DIFFEO_ASSIGN(entry.shape, checked_shape(std::vector<double>(sizes.begin(), sizes.end())));
  if (offsets.size() != 2 || offsets[0] > offsets[1]) return fail("'data_offsets' is no range");
  entry.begin = offsets[0];
  entry.end = offsets[1];
  if (const std::uint64_t needed = value_count(entry.shape) * entry.type->bytes;
      needed != entry.end - entry.begin) {
    return fail("its shape and type take ", needed, " bytes, but its offsets span ",
                entry.end - entry.begin);
  }
  return entry;
}

Error header_too_large() {
  return fail("the header is larger than the limit of ", kMaxSafetensorsHeader, " bytes");
}

/// Takes the header off the front of `bytes`, which leaves the data.
Result<Json> take_json_header(std::string_view& bytes) {
  if (bytes.size() <= kLengthBytes) {
    return fail("the file has only ", bytes.size(), " bytes, too few for safetensors");
  }
  const std::uint64_t length = little_endian_number(bytes.substr(0, kLengthBytes));
  bytes.remove_prefix(kLengthBytes);
  if (bytes[0] != '{') return fail("this is no safetensors file");
  if (length > kMaxSafetensorsHeader) return header_too_large();
  if (length > bytes.size()) return fail("the file is cut short inside its header");
  const std::string_view text = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return parse_json(text);
}

Result<std::map<std::string, std::string>> parse_metadata(const Json& json) {
  if (json.is_null()) return std::map<std::string, std::string>();
  if (!json.is_object() || !std::ranges::all_of(json, &Json::is_string)) {
    return fail("the metadata is not a map of strings");
  }
  return json.get<std::map<std::string, std::string>>();
}

/// Sorts the entries by their place, and checks that they tile `size` bytes.
Result<void> check_tiling(std::vector<TensorEntry>& entries, std::size_t size) {
  std::ranges::sort(entries, {}, [](const TensorEntry& e) { return std::pair(e.begin, e.end); });
  std::uint64_t position = 0;
  std::uint64_t count = 0;
  for (const TensorEntry& entry : entries) {
    if (entry.begin != position) {
      return fail("tensor ", excerpt(entry.name), " starts at byte ", entry.begin,
                  " of the data, but those before it end at ", position);
    }
    position = entry.end;
    count += value_count(entry.shape);
  }
  if (position != size) {
    return fail(position > size ? "the file is cut short: " : "", "the tensors take ", position,
                " bytes, but the file has ", size, " after its header");
  }
  if (count > kMaxValues)
    return fail("the file has more than the limit of ", kMaxValues, " values");
  return {};
}

}  // namespace

Result<const Array*> Tensors::get(const std::string& name, const std::vector<Index>& shape) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) return fail("tensor ", excerpt(name), " is missing");
  const Array& array = found->second.array;
  if (!std::ranges::equal(array.shape, shape,
                          [](Index is, Index wanted) { return wanted < 0 || is == wanted; })) {
    return fail("tensor ", excerpt(name), " has the shape ", array.shape_text(), ", not ",
                Array{shape}.shape_text());
  }
  if (!std::ranges::all_of(array.values, [](double x) { return std::isfinite(x); })) {
    return fail("tensor ", excerpt(name), " holds a number that is not finite");
  }
  return &array;
}

Result<std::string> Tensors::text(const std::string& key) const {
  const auto found = metadata.find(key);
  if (found == metadata.end()) return fail("the metadata lacks ", excerpt(key));
  return found->second;
}

void mark_model(Tensors& file, std::string_view model, std::string_view version) {
  file.metadata["diffeo.model"] = model;
  file.metadata["diffeo.version"] = version;
}

Result<void> check_model(const Tensors& file, std::string_view model, std::string_view version) {
  const Result<std::string> its_model = file.text("diffeo.model");
  if (!its_model) return fail("this file was not saved by diffeo: ", its_model.error().message);
  if (*its_model != model) return fail("the model is a ", excerpt(*its_model), ", not a ", model);
  DIFFEO_ASSIGN(const std::string its_version, file.text("diffeo.version"));
  if (its_version != version) {
    return fail("the format version is ", excerpt(its_version), "; this diffeo reads version ",
                version);
  }
  return {};
}

Result<Tensors> parse_safetensors(std::string_view bytes) {
  DIFFEO_ASSIGN(const Json header, take_json_header(bytes));
  Tensors file;
  std::vector<TensorEntry> entries;
  for (const auto& item : header.items()) {
    if (item.key() == kMetadataKey) {
      DIFFEO_ASSIGN(file.metadata, parse_metadata(item.value()));
      continue;
    }
    const Result<TensorEntry> entry = parse_entry(item.key(), item.value());
    if (!entry) return fail("tensor ", excerpt(item.key()), ": ", entry.error().message);
    entries.push_back(*entry);
  }
  DIFFEO_TRY(check_tiling(entries, bytes.size()));
  for (const TensorEntry& entry : entries) {
    Tensor& tensor = file.tensors[entry.name];
    tensor.single =
        entry.type->safetensors_name.find('F') != std::string_view::npos && entry.type->bytes <= 4;
    const std::string_view data = bytes.substr(entry.begin, entry.end - entry.begin);
    tensor.array = {entry.shape, entry.type->decode(data, std::endian::little)};
  }
  return file;
}

Result<Tensors> read_safetensors(const Path& path) { return parse_file(path, parse_safetensors); }

Result<std::string> to_safetensors(const Tensors& tensors) {
  Json header = Json::object();
  if (!tensors.metadata.empty()) header[std::string(kMetadataKey)] = tensors.metadata;
  std::string data;
  // The doubles come first, so that every tensor is aligned for a reader that maps the file.
  for (const bool single : {false, true}) {
    for (const auto& [name, tensor] : tensors.tensors) {
      if (tensor.single != single) continue;
      if (name == kMetadataKey) return fail("no tensor may be named ", kMetadataKey);
      if (value_count(tensor.array.shape) != std::ssize(tensor.array.values)) {
        return fail("tensor ", excerpt(name), " has the shape ", tensor.array.shape_text(), " but ",
                    tensor.array.values.size(), " values");
      }
      const std::size_t begin = data.size();
      single ? append_little_endian<float>(data, tensor.array.values)
             : append_little_endian<double>(data, tensor.array.values);
      header[name] = {{"dtype", single ? "F32" : "F64"},
                      {"shape", tensor.array.shape},
                      {"data_offsets", {begin, data.size()}}};
    }
  }
  std::string text = format_json(header);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  if (text.size() > kMaxSafetensorsHeader) return header_too_large();
  DIFFEO_TRY(check_json_size(text));
  std::string length;
  append_little_endian<std::uint64_t>(length, std::array{text.size()});
  return length + text + data;
}

Result<void> write_safetensors(const Path& path, const Tensors& tensors) {
  DIFFEO_ASSIGN(const std::string bytes, in_file(path, to_safetensors(tensors)));
  return write_file(path, bytes);
}

}  // namespace diffeo::io
