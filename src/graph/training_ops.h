#pragma once

namespace forge {

// What to do about dropout, noise and augmentation that a model's file leaves on.
enum class TrainingOps { refuse, strip, keep };

}  // namespace forge
