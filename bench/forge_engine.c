/* Makes a shared library of an archive named "model", so that Python times it as it does the peers.
 */
#include "model.h"

model_session* engine_create(int threads) {
  model_options options = model_default_options();
  options.threads = threads;
  model_session* session = NULL;
  model_create(&options, &session);
  return session;
}
