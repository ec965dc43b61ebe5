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

/// Inline data can be large, so it goes as bytes.
template <class Number>
  requires std::same_as<Number, double> || std::same_as<Number, int64_t>
struct adl_serializer<std::vector<Number>> {
  static void to_json(json& out, const std::vector<Number>& numbers) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(numbers.data());
    out = json::binary({bytes, bytes + numbers.size() * sizeof(Number)});
  }
  static void from_json(const json& in, std::vector<Number>& numbers) {
    numbers.resize(in.get_binary().size() / sizeof(Number));
    std::ranges::copy(in.get_binary(), reinterpret_cast<uint8_t*>(numbers.data()));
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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, kind, relation, values, file, place, sizeSlots, axisIsLabelled, cells,
                                   numbers, rowCount)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sink, kind, name, queryText, columnIsSymbol, hasValues, file, tensor, ranges,
                                   groupColumns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PrimitiveCall, kind, result, operands, ranges, steps, hasPaperConstants)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Message, text, kinds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, tensor, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingSpec, place, lossName, hasEpochs, hasSteps, isScored, examples, batch, state,
                                   isParameter, fingerprint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, precision, slotCount, scratchCount, symbols, scalarNames, patterns,
                                   tensors, tries, inputNames, sources, sinks, primitives, messages, sites, training)

std::vector<uint8_t> encode(const Manifest& manifest) {
  return nlohmann::json::to_cbor(manifest);
}

Manifest decode(std::span<const uint8_t> bytes) {
  return nlohmann::json::from_cbor(bytes.begin(), bytes.end()).get<Manifest>();
}

} // namespace tl::runtime
