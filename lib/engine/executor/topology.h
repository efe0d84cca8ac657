#pragma once

namespace netc {

// The logical processors that this process may run on.
int allowed_processors();

// The physical cores that this process may use, within its affinity and its container's quota. At least 1.
int usable_cores();

// The physical cores behind one third-level cache. The largest int if there is none.
int cores_sharing_cache();

}  // namespace netc
