#include "runtime/manifest.h"

#include <nlohmann/json.hpp>

#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the library fixes these names.
namespace nlohmann {

template <>
struct adl_serializer<std::optional<bool>> {
  static void to_json(json& out, std::optional<bool> value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<bool>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<bool>());
  }
};

} // namespace nlohmann
// NOLINTEND(readability-identifier-naming)

namespace tl::files {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileSpec, path, format, tensorName, indexNames, columns, header, repeats)
} // namespace tl::files

namespace tl::runtime {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrieSpec, order, probedDepths, isNumbered, isPrivate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TensorSpec, name, place, axisIsSymbol, fresh, grown, deltas, built, keepsGrown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, kind, relation, values, file, place, sizeSlots, axisIsLabelled, rowCount)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sink, kind, name, queryText, columnIsSymbol, hasValues, file, tensor, ranges,
                                   groupColumns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PrimitiveCall, kind, result, operands, ranges, steps, hasPaperConstants)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Message, text, kinds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, tensor, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingSpec, place, lossName, hasEpochs, hasSteps, isScored, examples, batch, state,
                                   isParameter, fingerprint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, precision, slotCount, scratchCount, symbols, scalarNames, patterns,
                                   tensors, tries, inputNames, sources, sinks, primitives, messages, sites, training)

namespace {

/// Inline data can be large, so it goes as bytes. A serializer for such vectors would also be linked into other files.
template <class Number>
nlohmann::json bytesOf(const std::vector<Number>& numbers) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(numbers.data());
  return nlohmann::json::binary({bytes, bytes + numbers.size() * sizeof(Number)});
}

template <class Number>
void readBytes(const nlohmann::json& bytes, std::vector<Number>& numbers) {
  numbers.resize(bytes.get_binary().size() / sizeof(Number));
  std::ranges::copy(bytes.get_binary(), reinterpret_cast<uint8_t*>(numbers.data()));
}

} // namespace

std::vector<uint8_t> encode(const Manifest& manifest) {
  nlohmann::json json = manifest;
  for (size_t number = 0; const Source& source : manifest.sources)
    json["sources"][number++]["data"] = {bytesOf(source.cells), bytesOf(source.numbers)};
  return nlohmann::json::to_cbor(json);
}

Manifest decode(std::span<const uint8_t> bytes) {
  const auto json = nlohmann::json::from_cbor(bytes.begin(), bytes.end());
  auto manifest = json.get<Manifest>();
  for (size_t number = 0; Source & source : manifest.sources) {
    const nlohmann::json& data = json["sources"][number++]["data"];
    readBytes(data[0], source.cells);
    readBytes(data[1], source.numbers);
  }
  return manifest;
}

} // namespace tl::runtime
