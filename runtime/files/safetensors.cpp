// The safetensors format: the size of a JSON header, the header, and the tensors' elements with no gaps.
#include "runtime/files/composed.h"
#include "runtime/files/elements.h"
#include "runtime/files/memory.h"
#include "runtime/files/reshaping.h"
#include "runtime/files/symbol_table.h"
#include "runtime/files/table_builder.h"
#include "runtime/files/unicode.h"

#include <algorithm>

#define JSON_NO_IO
#include <nlohmann/json.hpp>

namespace tl::files {
namespace {

using Json = nlohmann::json;

constexpr uint64_t longestHeader = 100'000'000;
constexpr const char* metadataKey = "__metadata__";
constexpr const char* versionKey = "tensor_logic.version";
constexpr std::string_view version = "1";

/// Metadata holds only strings, so the labels are a JSON list inside one.
std::string labelsKey(std::string_view tensor, size_t axis) {
  return concat("tensor_logic.labels.", tensor, ".", axis);
}

/// Null if there is none.
const Json& member(const Json& object, const std::string& key) {
  static const Json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

const std::string& textOf(const Json& string) {
  return string.get_ref<const std::string&>();
}

bool isInteger(const Json& number) {
  return number.is_number_integer() && (!number.is_number_unsigned() || number.get<uint64_t>() <= INT64_MAX);
}

/// One tensor of a file whose header has been checked. The input is left at the start of the data.
class StoredTensor {
public:
  StoredTensor(const std::string& path, const FileSpec& spec) : input(path) {
    readHeader();
    checkOffsets();
    name = findName(spec.tensorName);
    const Json& entry = member(header, name);
    stored = {sizes(name, "shape"), typeOf(member(entry, "dtype"))};
    const std::vector<int64_t> offsets = sizes(name, "data_offsets");
    start = uint64_t(offsets[0]);
    if (stored.byteCount() != uint64_t(offsets[1]) - start)
      refuse(concat("the shape of ", excerpt(name), ", ", spellShape(stored.shape), ", does not fit its ",
                    counted(uint64_t(offsets[1]) - start, "byte")));
  }

  void readLabels(size_t axis, Column& column) const {
    const Json& metadata = member(header, metadataKey);
    const Json& text = member(metadata, labelsKey(name, axis));
    if (text.is_null())
      return;
    const std::string what = concat("the labels of axis ", axis, " of ", excerpt(name));
    const Json labels = text.is_string() ? Json::parse(textOf(text), nullptr, false) : Json();
    if (!labels.is_array() || labels.size() != size_t(stored.shape[axis]))
      refuse(concat(what, " are not a list of ", stored.shape[axis]));
    for (const Json& label : labels) {
      if (isInteger(label))
        appendInteger(column, label.get<int64_t>());
      else if (!label.is_string())
        refuse(what + " are not all strings or integers");
      else if (column.symbols)
        column.cells.push_back(column.symbols->intern(textOf(label)));
      else if (const std::optional<int64_t> number = parseInteger(textOf(label)))
        column.cells.push_back(*number);
      else
        fail({input.path()}, what, " are symbols, such as ", excerpt(textOf(label)),
             ", but the program has integers there");
    }
    std::vector<int64_t> sorted = column.cells;
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end())
      refuse(what + " repeat, or spell one symbol in two of Unicode's forms");
  }

  /// The one that `columns` names.
  size_t chosenAxis(const FileSpec& spec, size_t rank) const {
    const size_t axis = spec.columns.size() == 1 ? shortNumeral(spec.columns[0]) : notShortNumeral;
    if (rank != 1 || axis == notShortNumeral)
      fail({input.path()}, "a .safetensors file holds arrays; a relation can take only the labels of one axis");
    checkShape(input.path(), spec, stored.shape, std::max(stored.shape.size(), axis + 1));
    return axis;
  }

  ByteInput input;
  StoredArray stored;
  uint64_t start = 0;
  uint64_t dataSize = 0;

private:
  void readHeader() {
    uint64_t size = 0;
    input.readExactly(reinterpret_cast<char*>(&size), sizeof size);
    if (size > longestHeader || input.remaining(size) < size)
      fail({input.path()}, "the file is truncated or is not a .safetensors file: it states a header of ",
           counted(size, "byte"));
    std::string text(size, ' ');
    input.readExactly(text.data(), size);
    header = Json::parse(text, nullptr, false);
    if (!header.is_object())
      refuse("it is not a JSON object");
    const Json& found = member(member(header, metadataKey), versionKey);
    if (!found.is_null() && !(found.is_string() && textOf(found) == version))
      fail({input.path()}, "the labels in this file are not of version ", version,
           ", which this program reads; a later tlc may have written it");
  }

  std::vector<int64_t> sizes(const std::string& tensor, const std::string& key) const {
    const Json& list = member(member(header, tensor), key);
    const auto isSize = [](const Json& size) { return isInteger(size) && size.get<int64_t>() >= 0; };
    if (!list.is_array() || !std::all_of(list.begin(), list.end(), isSize))
      refuse(concat("the ", key, " of ", excerpt(tensor), " is not a list of sizes"));
    return list.get<std::vector<int64_t>>();
  }

  std::vector<std::string> tensorNames() const {
    std::vector<std::string> names;
    for (auto entry = header.begin(); entry != header.end(); ++entry)
      if (entry.key() != metadataKey)
        names.push_back(entry.key());
    return names;
  }

  void checkOffsets() {
    std::vector<std::pair<uint64_t, uint64_t>> spans;
    for (const std::string& tensor : tensorNames()) {
      const std::vector<int64_t> offsets = sizes(tensor, "data_offsets");
      if (offsets.size() != 2 || offsets[0] > offsets[1])
        refuse(concat("the data_offsets of ", excerpt(tensor), " are not a start and an end"));
      spans.emplace_back(offsets[0], offsets[1]);
    }
    std::ranges::sort(spans);
    for (const auto& [from, to] : spans) {
      if (from != dataSize)
        refuse(concat("its tensors overlap or leave a gap at byte ", std::min(from, dataSize)));
      dataSize = to;
    }
  }

  /// A name in a program has no points, so `fc1_weight` also finds `fc1.weight`.
  std::string findName(const std::string& wanted) const {
    const std::vector<std::string> names = tensorNames();
    if (std::ranges::count(names, wanted) > 0)
      return wanted;
    std::vector<std::string> alike = names;
    std::erase_if(alike, [&](std::string candidate) {
      std::ranges::replace(candidate, '.', '_');
      return composed(candidate) != wanted;
    });
    if (alike.size() != 1)
      fail({input.path()}, "the file has no tensor named ", excerpt(wanted), "; it has ",
           names.empty() ? "none" : excerpts(names));
    return alike[0];
  }

  ElementType typeOf(const Json& type) const {
    using enum ElementType;
    constexpr std::pair<std::string_view, ElementType> types[] = {
        {"BOOL", Bool}, {"I8", I8},   {"I16", I16}, {"I32", I32},        {"I64", I64},
        {"U8", U8},     {"U16", U16}, {"U32", U32}, {"U64", U64},        {"F16", F16},
        {"BF16", BF16}, {"F32", F32}, {"F64", F64}, {"F8_E4M3", F8E4M3}, {"F8_E5M2", F8E5M2}};
    if (!type.is_string())
      refuse(concat(excerpt(name), " has no dtype"));
    for (const auto& [spelling, known] : types)
      if (spelling == textOf(type))
        return known;
    fail({input.path()}, excerpt(name), " has the element type ", excerpt(textOf(type)),
         ", which cannot be read; save it as F32");
  }

  [[noreturn]] void refuse(const std::string& reason) const { fail({input.path()}, "the header is damaged: ", reason); }

  Json header;
  std::string name;
};

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json listOf(const Column& labels) {
  Json list = Json::array();
  for (const int64_t cell : labels.cells)
    list.push_back(labels.symbols ? Json(labels.symbols->text(uint32_t(cell))) : Json(cell));
  return list;
}

} // namespace

void readSafetensors(const std::string& path, const FileSpec& spec, const ArrayRequest& request) {
  StoredTensor tensor(path, spec);
  checkShape(path, spec, tensor.stored.shape, request.rank());
  checkDataSize(tensor.input, spec, tensor.dataSize, request.resources.memory);
  for (size_t axis = 0; axis < request.rank(); ++axis)
    tensor.readLabels(axis, request.labels[axis]);
  tensor.input.skip(tensor.start);
  readElements(tensor.input, tensor.stored, request);
}

void readSafetensorsAxis(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources) {
  StoredTensor tensor(path, spec);
  const size_t axis = tensor.chosenAxis(spec, table.columns.size());
  checkDataSize(tensor.input, spec, tensor.dataSize, resources.memory);
  Column& column = table.columns[0];
  table.rowCount = size_t(tensor.stored.shape[axis]);
  checkFits(path, spec.tensorName, table.rowCount * 2 * sizeof(int64_t), resources.memory);
  tensor.readLabels(axis, column);
  while (column.cells.size() < table.rowCount)
    appendInteger(column, int64_t(column.cells.size()));
  if (table.hasValues)
    table.values.assign(table.rowCount, 1);
}

Survey surveySafetensors(const std::string& path, const FileSpec& spec, size_t rank) {
  StoredTensor tensor(path, spec);
  if (tensor.input.size())
    checkDataSize(tensor.input, spec, tensor.dataSize);
  if (!spec.columns.empty())
    return surveyOfShape({tensor.stored.shape[tensor.chosenAxis(spec, rank)]});
  checkShape(path, spec, tensor.stored.shape, rank);
  return surveyOfShape(tensor.stored.shape);
}

void writeSafetensors(Output& output, const std::string& path, std::vector<NamedArray> tensors) {
  // Wide elements go first, so that all are aligned.
  std::ranges::partition(tensors, [](const NamedArray& tensor) { return tensor.array.precision == 64; });
  Json header;
  header[metadataKey][versionKey] = version;
  uint64_t offset = 0;
  for (const auto& [name, array] : tensors) {
    if (header.contains(name))
      fail({path}, "the name ", excerpt(name), " would be in the file twice");
    const uint64_t end = offset + array.elementCount() * size_t(array.precision / 8);
    header[name]["dtype"] = concat("F", array.precision);
    header[name]["shape"] = array.shape;
    header[name]["data_offsets"] = Json::array({offset, end});
    offset = end;
    for (size_t axis = 0; axis < array.shape.size(); ++axis)
      if (isLabelled(array, axis))
        header[metadataKey][labelsKey(name, axis)] = dump(listOf(array.labels[axis]));
  }
  std::string text = dump(header);
  text.append(-text.size() % sizeof(double), ' ');
  const uint64_t size = text.size();
  if (size > longestHeader)
    fail({path}, "with its labels the header would have ", size, " bytes, and the format allows ", longestHeader,
         "; write the tensor with rows(...)");
  output.write({reinterpret_cast<const char*>(&size), sizeof size});
  output.write(text);
  for (const NamedArray& tensor : tensors)
    writeElements(output, tensor.array);
}

} // namespace tl::files
