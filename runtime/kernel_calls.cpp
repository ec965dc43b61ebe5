// What kernels call, from any thread.
#include "runtime/calls.h"
#include "runtime/fault.h"
#include "runtime/files/composed.h"
#include "runtime/session.h"

#include <fmt/format.h>
#include <re2/re2.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tl::runtime {

void* tlScratch(Worker* worker, uint32_t scratch, uint64_t bytes) {
  storage::Buffer& buffer = worker->scratch[scratch];
  return bytes < buffer.capacity ? buffer.data : buffer.reserve(worker->session->memory, bytes + bytes / 2 + 64);
}

Id tlFindInteger(Worker* worker, int64_t value) {
  return worker->session->integers.find(value);
}

Id tlInternInteger(Worker* worker, int64_t value) {
  return worker->session->integers.intern(value);
}

int32_t tlCompareSymbols(Worker* worker, Id a, Id b) {
  return worker->session->symbols.text(a).compare(worker->session->symbols.text(b));
}

uint64_t tlHashSymbol(Worker* worker, Id symbol) {
  const std::string_view text = worker->session->symbols.text(symbol);
  return XXH64(text.data(), text.size(), 0);
}

uint32_t tlMatch(Worker* worker, uint32_t pattern, Id symbol) {
  const std::string_view text = worker->session->symbols.text(symbol);
  Pattern& held = worker->session->patterns[pattern];
  std::call_once(held.once, [&] {
    held.compiled =
        std::make_shared<re2::RE2>(files::composed(worker->session->manifest.patterns[pattern]), re2::RE2::Quiet);
  });
  return re2::RE2::PartialMatch({text.data(), text.size()}, *held.compiled) ? 1 : 0;
}

Id tlConcatenate(Worker* worker, const int64_t* parts, uint32_t count, uint64_t symbolMask) {
  Session& session = *worker->session;
  std::string text;
  for (uint32_t part = 0; part < count; ++part)
    if ((symbolMask >> part & 1) != 0)
      text += session.symbols.text(Id(parts[part]));
    else
      text += fmt::format_int(parts[part]).c_str();
  const uint32_t before = session.symbols.size();
  const Id id = session.symbols.intern(text);
  if (id == before)
    session.memory.account(text.size() + 32);
  return id;
}

void tlEmit(Worker* worker, uint32_t sink, const int64_t* cells, double value) {
  files::Table& table = worker->session->tables[sink];
  for (files::Column& column : table.columns)
    column.cells.push_back(*cells++);
  if (table.hasValues)
    table.values.push_back(value);
  constexpr size_t rowsAtOnce = size_t{1} << 20;
  if (++table.rowCount % rowsAtOnce == 0 && worker->session->options.repeat == 0)
    worker->session->memory.account(rowsAtOnce * sizeof(int64_t) * (table.columns.size() + 1));
}

void tlFault(Worker* worker, uint32_t message, const int64_t* arguments) {
  const Message& spec = worker->session->manifest.messages[message];
  std::string text = spec.text;
  size_t place = 0;
  for (const char kind : spec.kinds) {
    const int64_t argument = *arguments++;
    const std::string shown = kind == 's'   ? std::string(worker->session->symbols.text(Id(argument)))
                              : kind == 'r' ? fmt::to_string(std::bit_cast<double>(argument))
                                            : fmt::to_string(argument);
    place = text.find("{}", place);
    text.replace(place, 2, shown);
    place += shown.size();
  }
  throw Fault(text);
}

} // namespace tl::runtime
