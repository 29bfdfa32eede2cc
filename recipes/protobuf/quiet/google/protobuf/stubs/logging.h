// A model's library never prints or aborts. What CodedInputStream would log or check concerns only
// streams, and forge gives it flat arrays.
#pragma once

struct ForgeSilentLog {
  template <typename Part>
  const ForgeSilentLog& operator<<(const Part& /*part*/) const {
    return *this;
  }
};

#define GOOGLE_LOG(...) \
  while (false) ForgeSilentLog()
#define GOOGLE_CHECK_GE GOOGLE_LOG
#define GOOGLE_DCHECK GOOGLE_LOG
#define GOOGLE_DCHECK_EQ GOOGLE_LOG
#define GOOGLE_DCHECK_GE GOOGLE_LOG
#define GOOGLE_DCHECK_GT GOOGLE_LOG
#define GOOGLE_DCHECK_LE GOOGLE_LOG
#define GOOGLE_DCHECK_LT GOOGLE_LOG
#define GOOGLE_DCHECK_NE GOOGLE_LOG
