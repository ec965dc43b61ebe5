#include "runtime/training/checkpoint.h"

#include "runtime/fault.h"
#include "runtime/files/byte_input.h"
#include "runtime/files/staged_file.h"

#include <array>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tl::training {
namespace {

struct Header {
  std::array<char, 8> magic{'T', 'L', 'C', 'H', 'E', 'C', 'K', '\n'};
  uint64_t version = 1;
  Identity identity;
  Standing standing;
  uint64_t bufferCount = 0;
};

class Checksum {
public:
  Checksum() { XXH3_64bits_reset(&state); }
  void add(const void* data, size_t bytes) { XXH3_64bits_update(&state, data, bytes); }
  uint64_t value() const { return XXH3_64bits_digest(&state); }

private:
  XXH3_state_t state{};
};

/// Why this run cannot take up the saved one; empty if it can.
std::string mismatch(const Header& saved, const Identity& identity, size_t bufferCount) {
  const Header current;
  if (saved.magic != current.magic)
    return "this is not a checkpoint";
  if (saved.version != current.version)
    return fmt::format("this checkpoint has format {}, and only {} can be read", saved.version, current.version);
  if (saved.identity.fingerprint != identity.fingerprint || saved.bufferCount != bufferCount)
    return "this checkpoint is of another program";
  if (saved.identity.seed != identity.seed)
    return fmt::format("this checkpoint was made with --seed {}", saved.identity.seed);
  if (saved.identity.examples != identity.examples || saved.identity.batchSize != identity.batchSize)
    return fmt::format("this checkpoint is of {} examples in batches of {}, not {} in batches of {}",
                       saved.identity.examples, saved.identity.batchSize, identity.examples, identity.batchSize);
  if (saved.identity.symbols != identity.symbols)
    return "this checkpoint is of other data: its symbols differ, or came in another order";
  return {};
}

} // namespace

void saveCheckpoint(const std::string& path, const Identity& identity, const Standing& standing,
                    std::span<const Buffer> buffers) {
  files::StagedFile file(path);
  Checksum checksum;
  const auto write = [&](const void* data, size_t bytes) {
    checksum.add(data, bytes);
    file.write({static_cast<const char*>(data), bytes});
  };
  const Header header{.identity = identity, .standing = standing, .bufferCount = buffers.size()};
  write(&header, sizeof header);
  for (const Buffer& buffer : buffers)
    write(&buffer.bytes, sizeof buffer.bytes);
  for (const Buffer& buffer : buffers)
    write(buffer.data, buffer.bytes);
  const uint64_t sum = checksum.value();
  write(&sum, sizeof sum);
  file.finish();
  file.sync();
  file.seal();
  file.replace();
}

std::optional<Standing> loadCheckpoint(const std::string& path, const Identity& identity,
                                       std::span<const Buffer> buffers) {
  if (std::error_code error; !std::filesystem::exists(path, error))
    return std::nullopt;
  files::ByteInput file(path);
  const auto refuse = [&](const std::string& reason) {
    throw Fault(
        fmt::format("{}: error: {}; remove it, or give --checkpoint another file, to start afresh", path, reason));
  };
  Checksum checksum;
  const auto read = [&](void* data, size_t bytes, const char* ifShort = "this checkpoint is cut short") {
    if (file.read(static_cast<char*>(data), bytes) != bytes)
      refuse(ifShort);
    checksum.add(data, bytes);
  };

  Header saved;
  read(&saved, sizeof saved, "this is not a checkpoint");
  if (const std::string reason = mismatch(saved, identity, buffers.size()); !reason.empty())
    refuse(reason);
  for (const Buffer& buffer : buffers) {
    size_t bytes = 0;
    read(&bytes, sizeof bytes);
    if (bytes != buffer.bytes)
      refuse(fmt::format("this checkpoint is of other data: '{}' has another size there", buffer.name));
  }
  for (const Buffer& buffer : buffers)
    read(buffer.data, buffer.bytes);
  const uint64_t expected = checksum.value();
  uint64_t sum = 0;
  read(&sum, sizeof sum);
  if (sum != expected || file.remaining(1) > 0 || saved.standing.steps < 0)
    refuse("this checkpoint is damaged");
  return saved.standing;
}

} // namespace tl::training
