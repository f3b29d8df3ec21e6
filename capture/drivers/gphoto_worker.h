#pragma once

#include <sys/types.h>

#include "capture/drivers/descriptor.h"
#include "capture/drivers/messages.h"

namespace milkink::capture {

/// libgphoto2 in a child process. The library can hang for ever, leak, and close descriptors that are not its own; a
/// process can be killed, and takes all that with it.
///
/// A reply is {"error", code, text}, or "ok" followed by:
///
///     detect                  model, port, model, port...
///     open MODEL PORT
///     names                   each setting's name
///     get NAME                value, each choice
///     set NAME VALUE
///     trigger EXPOSURE_S
///     event                   "none", "other" TEXT, or "file" FOLDER NAME
///     fetch FOLDER NAME       the size announced (0 if none was), the bytes
///     delete FOLDER NAME
///     close
///
/// On Canon and Nikon the library downloads a picture before it tells of it. {"downloading"} then comes ahead of the
/// event's reply.
class GphotoWorker {
 public:
  /// The child ends with the calling thread, at the latest.
  GphotoWorker();
  ~GphotoWorker();
  GphotoWorker(const GphotoWorker&) = delete;
  GphotoWorker& operator=(const GphotoWorker&) = delete;

  /// These throw `CameraFault` if the child has died, or stays silent for that long.
  void send(const Message& request);
  Message receive(double timeout_s);

  /// Whether the last request still awaits its reply.
  bool waiting() const { return waiting_; }

 private:
  Descriptor socket_;
  pid_t child_ = 0;
  bool waiting_ = false;
};

/// The child's side: answers requests until the socket closes.
void serve_gphoto(int socket);

/// Whether the reply is the error of a camera that is busy, or of one that another program has claimed.
bool is_busy(const Message& reply);
bool is_held(const Message& reply);

}  // namespace milkink::capture
