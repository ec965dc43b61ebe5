// What a program's own control code calls.
#include "runtime/calls.h"
#include "runtime/relations.h"
#include "runtime/results.h"
#include "runtime/separate_fixpoints.h"

#include <algorithm>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tl::runtime {
namespace {

/// An optimiser's moments decay into denormals, on which arithmetic is many times slower.
void flushDenormals(Worker& worker, bool flushes) {
  if (std::exchange(worker.flushesDenormals, flushes) == flushes)
    return;
#ifdef __x86_64__
  _MM_SET_FLUSH_ZERO_MODE(flushes ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
#endif
}

double combine(Sharing sharing, double a, double b) {
  switch (sharing) {
  case Sharing::FineMin: return std::isnan(a) || a < b ? a : b;
  case Sharing::FineMax: return std::isnan(a) || a > b ? a : b;
  case Sharing::FineProduct: return a * b;
  default: return a + b;
  }
}

double identityOf(Sharing sharing) {
  switch (sharing) {
  case Sharing::FineMin: return INFINITY;
  case Sharing::FineMax: return -INFINITY;
  case Sharing::FineProduct: return 1;
  default: return 0;
  }
}

/// As many as repay filling and combining them, and take little memory.
uint32_t copiesFor(double work, size_t bytes) {
  constexpr double mostCopies = 16;
  constexpr double workForEachCopy = 10'000;
  constexpr double workForEachByte = 1;
  constexpr double bytesOfMany = 4e6;
  constexpr double bytesOfTwo = 128e6;
  const auto size = double(std::max<size_t>(bytes, 1));
  const double room = size > bytesOfTwo ? 1 : std::max(2.0, bytesOfMany / size);
  return std::bit_floor(uint32_t(std::min({mostCopies, room, work / (workForEachCopy + workForEachByte * size)})));
}

/// Gives a worker its own copy of the slots for a while.
class OwnSlots {
public:
  explicit OwnSlots(Worker& worker) : worker(worker), copy(worker.session->slots) { worker.slots = copy.data(); }
  ~OwnSlots() { worker.slots = worker.session->slots.data(); }
  OwnSlots(const OwnSlots&) = delete;
  OwnSlots& operator=(const OwnSlots&) = delete;

private:
  Worker& worker;
  std::vector<int64_t> copy;
};

/// Every loop that may go on for long passes here.
void checkIn(const Worker& worker) {
  if (&worker == worker.session->workers.data())
    worker.session->checkIn();
}

void workOn(Session& session, uint32_t tensor) {
  session.currentTensor = tensor;
  session.currentPlace = &session.manifest.tensors[tensor].place;
}

void workAt(Session& session, uint32_t site) {
  session.currentTensor = session.manifest.sites[site].tensor;
  session.currentPlace = &session.manifest.sites[site].place;
}

uint64_t hashOf(const files::SymbolTable& symbols) {
  uint64_t hash = 0;
  for (Id id = 0; id < symbols.size(); ++id)
    hash = XXH64(symbols.text(id).data(), symbols.text(id).size(), hash);
  return hash;
}

const Trie& examplesOf(const Worker& worker) {
  const Manifest& manifest = worker.session->manifest;
  return *worker.tries[manifest.tensors[manifest.training.examples].built.front()];
}

} // namespace

void tlAllocate(Worker* worker, uint32_t tensor, double elements) {
  worker->session->allocate(tensor, elements);
}

void tlFill(Worker* worker, void* first, uint64_t count, double value) {
  Session& session = *worker->session;
  const auto fill = [&](Worker&, size_t begin, size_t end) {
    if (value == 0)
      std::memset(static_cast<std::byte*>(first) + begin * session.realBytes(), 0, (end - begin) * session.realBytes());
    else if (session.manifest.precision == 32)
      std::fill_n(static_cast<float*>(first) + begin, end - begin, float(value));
    else
      std::fill_n(static_cast<double*>(first) + begin, end - begin, value);
  };
  if (count < 100'000)
    fill(*worker, 0, count);
  else
    session.share(count, double(count) / 16, fill);
}

void tlRelease(Worker* worker, uint32_t tensor) {
  Session& session = *worker->session;
  clearRelation(session, tensor);
  session.values[tensor].release(session.memory);
}

uint32_t tlAdvance(Worker* worker, uint32_t relation) {
  checkIn(*worker);
  Session& session = *worker->session;
  if (session.manifest.tries[session.manifest.tensors[relation].deltas.front()].isPrivate)
    return advanceRelation(*worker, relation) ? 1 : 0;
  const Session::Stopwatch stopwatch(session, session.tensorUsage[relation]);
  workOn(session, relation);
  return advanceRelation(*worker, relation) ? 1 : 0;
}

void tlSeal(Worker* worker, uint32_t relation) {
  Session& session = *worker->session;
  const Session::Stopwatch stopwatch(session, session.tensorUsage[relation]);
  workOn(session, relation);
  sealRelation(session, relation);
}

void tlCloseByKey(Worker* worker, const uint32_t* relations, uint32_t count, Routine fixpoint) {
  Session& session = *worker->session;
  const Session::Stopwatch stopwatch(session, session.tensorUsage[relations[0]]);
  workOn(session, relations[0]);
  std::vector<Partitioned> pairs;
  for (size_t pair = 0; pair < count; ++pair)
    pairs.push_back({relations[2 * pair], relations[2 * pair + 1]});
  closeByKey(session, pairs, fixpoint);
}

double tlRun(Worker* worker, Kernel kernel, uint32_t site, double work, uint64_t parts, uint32_t how) {
  checkIn(*worker);
  Session& session = *worker->session;
  const auto sharing = Sharing(how);
  const bool isApart = sharing == Sharing::Apart || sharing == Sharing::ApartIfEven;
  // The kernels within blocks are timed, and on one thread.
  std::optional<Session::Stopwatch> stopwatch;
  if (!isApart && worker == session.workers.data())
    stopwatch.emplace(session, session.siteUsage[site]);
  if (worker->slots != session.slots.data())
    return kernel(worker, 0, 1);
  workAt(session, site);
  const uint64_t threads = session.threads.size();
  const bool isUneven = sharing == Sharing::ApartIfEven && parts < 4 * threads && parts % threads != 0;
  const uint64_t most = sharing == Sharing::Never || isUneven ? 1 : sharing == Sharing::Coarse ? threads : parts;
  const auto chunks = uint32_t(std::min<uint64_t>(Session::chunksFor(work), most));
  if (chunks <= 1)
    return kernel(worker, 0, 1);
  std::array<double, Session::mostChunks> results;
  const bool flushes = worker->flushesDenormals;
  session.threads.run(chunks, [&](unsigned helper, size_t chunk) {
    flushDenormals(session.workers[helper], flushes);
    std::optional<OwnSlots> slots;
    if (isApart)
      slots.emplace(session.workers[helper]);
    results[chunk] = kernel(&session.workers[helper], uint32_t(chunk), chunks);
  });
  for (uint32_t chunk = 1; chunk < chunks; ++chunk)
    results[0] = combine(sharing, results[0], results[chunk]);
  return results[0];
}

void tlRunOnCopies(Worker* worker, Kernel kernel, uint32_t site, double work, uint32_t tensor, uint32_t how) {
  checkIn(*worker);
  Session& session = *worker->session;
  const Session::Stopwatch stopwatch(session, session.siteUsage[site]);
  workAt(session, site);
  const size_t count = session.tensorUsage[tensor].tuples;
  const uint32_t chunks = copiesFor(work, count * session.realBytes());
  if (chunks <= 1) {
    kernel(worker, 0, 1);
    return;
  }
  const auto sharing = Sharing(how);
  const bool flushes = worker->flushesDenormals;
  session.withValues(tensor, [&]<class Real>(Real* values) {
    // No two copies share a line of the cache.
    const size_t stride = count + 32;
    const storage::Ids memory(worker->pool, (chunks - 1) * stride * sizeof(Real) / sizeof(Id));
    const auto copyOf = [&](size_t chunk) { return reinterpret_cast<Real*>(memory.data()) + (chunk - 1) * stride; };
    session.threads.run(chunks, [&](unsigned number, size_t chunk) {
      Worker& helper = session.workers[number];
      flushDenormals(helper, flushes);
      const OwnSlots slots(helper);
      if (chunk > 0) {
        std::fill_n(copyOf(chunk), stride, Real(identityOf(sharing)));
        helper.slots[firstSlot(tensor)] = reinterpret_cast<int64_t>(copyOf(chunk));
      }
      kernel(&helper, uint32_t(chunk), chunks);
    });
    session.share(count, double(count * chunks), [&](Worker& helper, size_t begin, size_t end) {
      flushDenormals(helper, flushes);
      for (size_t chunk = 1; chunk < chunks; ++chunk)
        std::transform(values + begin, values + end, copyOf(chunk) + begin, values + begin,
                       [sharing](Real a, Real b) { return Real(combine(sharing, a, b)); });
    });
  });
}

uint32_t tlSettle(Worker* worker, uint32_t tensor, uint32_t next, uint64_t count) {
  checkIn(*worker);
  Session& session = *worker->session;
  double change = 0;
  double size = 0;
  bool isFinite = true;
  session.withValues(tensor, [&]<class Real>(Real* old) {
    const auto* now = static_cast<const Real*>(session.values[next].data);
    for (uint64_t element = 0; element < count; ++element) {
      if (std::isfinite(now[element]) && std::isfinite(old[element])) {
        change = std::max<double>(change, std::abs(now[element] - old[element]));
        size = std::max<double>(size, std::abs(now[element]));
      } else {
        isFinite = isFinite && std::isfinite(now[element]);
        const bool isSame = now[element] == old[element] || (std::isnan(now[element]) && std::isnan(old[element]));
        change = isSame ? change : INFINITY;
      }
      old[element] = now[element];
    }
  });
  const double tolerance = session.options.tolerance.value_or(session.manifest.precision == 32 ? 1e-6 : 1e-9);
  return (change > tolerance * size ? 1 : 0) | (isFinite ? 0 : 2);
}

int64_t tlMaxRounds(Worker* worker) {
  return worker->session->options.maxRounds;
}

void tlRank(Worker* worker, uint32_t sink) {
  storeRanks(*worker->session, sink);
}

void tlBeginTraining(Worker* worker, double epochs, double steps, double batchSize) {
  Session& session = *worker->session;
  const TrainingSpec& spec = session.manifest.training;
  training::Job job{.fingerprint = spec.fingerprint,
                    .symbols = session.options.training.checkpointPath.empty() ? 0 : hashOf(session.symbols),
                    .place = spec.place,
                    .lossName = spec.lossName,
                    .precision = session.manifest.precision,
                    .epochs = spec.hasEpochs ? std::optional(epochs) : std::nullopt,
                    .steps = spec.hasSteps ? std::optional(steps) : std::nullopt,
                    .batchSize = spec.batch != none ? std::optional(batchSize) : std::nullopt,
                    .examples = spec.batch != none ? examplesOf(*worker).size : 0,
                    .isScored = spec.isScored};
  for (size_t position = 0; position < spec.state.size(); ++position) {
    const uint32_t tensor = spec.state[position];
    job.state.push_back({session.manifest.tensors[tensor].name, session.values[tensor].data,
                         session.tensorUsage[tensor].tuples * session.realBytes(), spec.isParameter[position]});
  }
  session.trainer = std::make_unique<training::Trainer>(session.options.training, std::move(job));
  flushDenormals(*worker, true);
}

uint32_t tlBeginStep(Worker* worker) {
  checkIn(*worker);
  Session& session = *worker->session;
  if (!session.trainer->beginStep())
    return 0;
  if (const uint32_t batch = session.manifest.training.batch; batch != none) {
    const Trie& examples = examplesOf(*worker);
    const std::span<const uint32_t> positions = session.trainer->batch();
    storage::Tuples tuples(worker->pool, positions.size(), examples.arity + 1);
    for (size_t tuple = 0; tuple < positions.size(); ++tuple)
      std::copy_n(examples.sorted + positions[tuple] * tuples.width, tuples.width, tuples[tuple]);
    clearRelation(session, batch);
    buildRelation(session, batch, std::move(tuples));
  }
  return 1;
}

int64_t tlStepsDone(Worker* worker) {
  return worker->session->trainer->step();
}

uint32_t tlEndStep(Worker* worker, double loss) {
  worker->session->trainer->endStep(loss);
  return worker->session->trainer->wantsScore() ? 1 : 0;
}

void tlScore(Worker* worker, double score) {
  worker->session->trainer->score(score);
}

void tlEndTraining(Worker* worker) {
  flushDenormals(*worker, false);
  worker->session->trainer->finish();
}

} // namespace tl::runtime
