#include "runtime/training/curve.h"

#include "runtime/files/endings.h"
#include "runtime/files/numbers.h"

#include <filesystem>

namespace tl::training {

Curve::Curve(std::string name, uint64_t keptBytes, bool isScored, int precision)
    : path(std::move(name)), separator(files::hasEnding(path, ".csv") ? "," : "\t"), isScored(isScored),
      precision(precision) {
  std::error_code error;
  if (keptBytes > 0 && std::filesystem::file_size(path, error) >= keptBytes && !error) {
    std::filesystem::resize_file(path, keptBytes, error);
    bytes = error ? 0 : keptBytes;
  }
  file.reset(std::fopen(path.c_str(), bytes > 0 ? "ae" : "we"));
  require(file != nullptr);
  if (bytes > 0)
    return;
  for (const std::string_view part : {std::string_view("step"), separator, {"epoch"}, separator, {"loss"}})
    write(part);
  if (isScored) {
    write(separator);
    write("score");
  }
  write("\n");
}

void Curve::addStep(int64_t step, int64_t epoch, double loss) {
  endRow(false);
  char digits[files::longestNumber];
  for (const int64_t count : {step, epoch}) {
    write({digits, files::formatInteger(digits, count)});
    write(separator);
  }
  writeReal(loss);
  isRowOpen = true;
}

void Curve::addScore(double score) {
  write(separator);
  writeReal(score);
  endRow(true);
}

uint64_t Curve::flush() {
  endRow(false);
  require(std::fflush(file.get()) == 0);
  return bytes;
}

void Curve::require(bool isWritten) const {
  if (!isWritten)
    files::failOnSystemError(path, "write the log");
}

void Curve::write(std::string_view text) {
  require(std::fwrite(text.data(), 1, text.size(), file.get()) == text.size());
  bytes += text.size();
}

void Curve::writeReal(double value) {
  char digits[files::longestNumber];
  write({digits, files::formatReal(digits, value, precision)});
}

void Curve::endRow(bool hasScore) {
  if (!isRowOpen)
    return;
  if (isScored && !hasScore)
    write(separator);
  write("\n");
  isRowOpen = false;
}

} // namespace tl::training
