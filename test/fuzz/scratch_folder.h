#pragma once

#include <cstdlib>
#include <filesystem>

namespace tl {

/// While it lives, the process works in a folder of its own. A folder's random name would change what is covered, so
/// files are named from within it.
class InScratchFolder {
public:
  InScratchFolder() {
    static const Folder folder;
    std::filesystem::current_path(folder.path);
  }
  ~InScratchFolder() { std::filesystem::current_path(outside); }

private:
  struct Folder {
    Folder() {
      std::string pattern = std::filesystem::temp_directory_path() / "tlc-fuzz-XXXXXX";
      path = std::filesystem::absolute(mkdtemp(pattern.data()));
    }
    ~Folder() { std::filesystem::remove_all(path); }

    std::filesystem::path path;
  };

  std::filesystem::path outside = std::filesystem::current_path();
};

} // namespace tl
