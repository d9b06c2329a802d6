#include "diffeo/io/safetensors.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "array/binary.hpp"
#include "diffeo/io/text.hpp"

namespace diffeo::io {
namespace {

constexpr std::string_view kMetadataKey = "__metadata__";
constexpr std::size_t kLengthBytes = 8;
constexpr bool kBigEndian = std::endian::native == std::endian::big;

struct TensorType {
  std::string_view name;
  std::size_t bytes;
  void (*decode)(const char* bytes, bool swap, std::span<double> values);
};

template <class T>
constexpr TensorType tensor_type(std::string_view name) {
  return {name, sizeof(T), decode_as<T>};
}

constexpr TensorType kTensorTypes[] = {
    tensor_type<double>("F64"),        tensor_type<float>("F32"),
    tensor_type<Float16>("F16"),       tensor_type<BFloat16>("BF16"),
    tensor_type<std::int64_t>("I64"),  tensor_type<std::int32_t>("I32"),
    tensor_type<std::int16_t>("I16"),  tensor_type<std::int8_t>("I8"),
    tensor_type<std::uint64_t>("U64"), tensor_type<std::uint32_t>("U32"),
    tensor_type<std::uint16_t>("U16"), tensor_type<std::uint8_t>("U8"),
    tensor_type<std::uint8_t>("BOOL")};

template <class T>
void append_little_endian(std::string& bytes, T value) {
  auto item = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (kBigEndian) std::ranges::reverse(item);
  bytes.append(item.data(), item.size());
}

/// What the header says of one tensor.
struct TensorEntry {
  std::string name;
  const TensorType* type = nullptr;
  std::vector<Index> shape;
  std::uint64_t count = 1;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

Result<std::vector<std::uint64_t>> whole_numbers(const nlohmann::json& entry, const char* key) {
  const auto list = entry.find(key);
  if (list == entry.end() || !list->is_array() ||
      !std::ranges::all_of(*list, &nlohmann::json::is_number_unsigned)) {
    return fail("'", key, "' is missing, or no list of whole numbers");
  }
  return list->get<std::vector<std::uint64_t>>();
}

Result<TensorEntry> parse_entry(const std::string& name, const nlohmann::json& json) {
  TensorEntry entry{name};
  const auto dtype = json.find("dtype");
  if (dtype == json.end() || !dtype->is_string()) return fail("'dtype' is missing");
  const auto& type_name = dtype->get_ref<const std::string&>();
  entry.type = std::ranges::find(kTensorTypes, type_name, &TensorType::name);
  if (entry.type == std::end(kTensorTypes)) {
    return fail("the type ", excerpt(type_name), " is not supported; save it as F32");
  }

  DIFFEO_ASSIGN(const std::vector<std::uint64_t> shape, whole_numbers(json, "shape"));
  if (std::ssize(shape) > kMaxRank) return fail("it has more than ", kMaxRank, " axes");
  double room = 1;  // An empty tensor has to respect the limit too.
  for (const std::uint64_t size : shape) {
    room *= std::max(static_cast<double>(size), 1.0);
    if (room > kMaxValues) return fail("it has more than the limit of ", kMaxValues, " values");
    entry.count *= size;
    entry.shape.push_back(static_cast<Index>(size));
  }

  DIFFEO_ASSIGN(const std::vector<std::uint64_t> offsets, whole_numbers(json, "data_offsets"));
  if (offsets.size() != 2 || offsets[0] > offsets[1]) return fail("'data_offsets' is no range");
  entry.begin = offsets[0];
  entry.end = offsets[1];
  if (const std::uint64_t needed = entry.count * entry.type->bytes;
      needed != entry.end - entry.begin) {
    return fail("its shape and type take ", needed, " bytes, but its offsets span ",
                entry.end - entry.begin);
  }
  return entry;
}

/// Takes the header off the front of `bytes`, which leaves the data.
Result<nlohmann::json> take_json_header(std::string_view& bytes) {
  if (bytes.size() <= kLengthBytes) {
    return fail("the file has only ", bytes.size(), " bytes, too few for safetensors");
  }
  double length = 0;
  decode_as<std::uint64_t>(bytes.data(), kBigEndian, {&length, 1});
  bytes.remove_prefix(kLengthBytes);
  if (bytes[0] != '{' || length > kMaxSafetensorsHeader) return fail("this is no safetensors file");
  const auto size = static_cast<std::size_t>(length);
  if (size > bytes.size()) return fail("the file is truncated: it ends inside its header");
  nlohmann::json header = nlohmann::json::parse(bytes.substr(0, size), nullptr, false);
  if (!header.is_object()) return fail("the header is not valid JSON");
  bytes.remove_prefix(size);
  return header;
}

Result<std::map<std::string, std::string>> parse_metadata(const nlohmann::json& json) {
  if (json.is_null()) return std::map<std::string, std::string>();
  if (!json.is_object() || !std::ranges::all_of(json, &nlohmann::json::is_string)) {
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
    count += entry.count;
  }
  if (position != size) {
    return fail(position > size ? "the file is truncated: " : "", "the tensors take ", position,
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
  DIFFEO_ASSIGN(const nlohmann::json header, take_json_header(bytes));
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
    tensor.single = entry.type->name.find('F') != std::string_view::npos && entry.type->bytes <= 4;
    tensor.array = {entry.shape, std::vector<double>(entry.count)};
    entry.type->decode(bytes.data() + entry.begin, kBigEndian, tensor.array.values);
  }
  return file;
}

Result<Tensors> read_safetensors(const Path& path) {
  DIFFEO_ASSIGN(const std::string bytes, read_file(path));
  return in_file(path, parse_safetensors(bytes));
}

Result<std::string> to_safetensors(const Tensors& tensors) {
  nlohmann::json header = nlohmann::json::object();
  if (!tensors.metadata.empty()) header[std::string(kMetadataKey)] = tensors.metadata;
  std::string data;
  // The doubles come first, so that every tensor is aligned for a reader that maps the file.
  for (const bool single : {false, true}) {
    for (const auto& [name, tensor] : tensors.tensors) {
      if (tensor.single != single) continue;
      if (name == kMetadataKey) return fail("no tensor may be named ", kMetadataKey);
      Index count = 1;
      for (const Index size : tensor.array.shape) count *= size;
      if (count != std::ssize(tensor.array.values)) {
        return fail("tensor ", excerpt(name), " has the shape ", tensor.array.shape_text(), " but ",
                    tensor.array.values.size(), " values");
      }
      const std::size_t begin = data.size();
      for (const double value : tensor.array.values) {
        single ? append_little_endian(data, static_cast<float>(value))
               : append_little_endian(data, value);
      }
      header[name] = {{"dtype", single ? "F32" : "F64"},
                      {"shape", tensor.array.shape},
                      {"data_offsets", {begin, data.size()}}};
    }
  }
  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  if (text.size() > kMaxSafetensorsHeader) {
    return fail("the names and metadata take more than the limit of ", kMaxSafetensorsHeader,
                " bytes");
  }
  std::string bytes;
  append_little_endian<std::uint64_t>(bytes, text.size());
  return bytes + text + data;
}

Result<void> write_safetensors(const Path& path, const Tensors& tensors) {
  DIFFEO_ASSIGN(const std::string bytes, in_file(path, to_safetensors(tensors)));
  return write_file(path, bytes);
}

}  // namespace diffeo::io
