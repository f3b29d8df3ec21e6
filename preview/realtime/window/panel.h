#pragma once

#include "preview/realtime/window/session.h"

namespace milkink {

/// Lays out the panel, the lights' handles and the wipe's line for this frame of Dear ImGui. Returns the panel's
/// corners (left, top, right, bottom), from 0 to 1 across the window.
vec4 lay_out_panel(Session& session);

}  // namespace milkink
