#include "capture/drivers/gphoto_worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "capture/devices.h"
#include "capture/waiting.h"

namespace milkink::capture {
namespace {

[[noreturn]] void become_worker(int socket, pid_t parent) {
  constexpr int kSocket = 3;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);  // the parent decides what Ctrl-C means
  std::signal(SIGPIPE, SIG_IGN);
  dup2(socket, kSocket);
  close_range(kSocket + 1, ~0U, 0);  // or it would hold the parent's locks
  const int nothing = open("/dev/null", O_RDWR);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, standard);
  if (getppid() == parent) serve_gphoto(kSocket);
  _exit(0);
}

}  // namespace

GphotoWorker::GphotoWorker() {
  std::array<int, 2> ends{-1, -1};
  const bool paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const pid_t parent = getpid();
  child_ = paired ? fork() : -1;
  if (child_ < 0) throw Error("A process for the camera cannot be started ({}).", std::strerror(errno));
  if (child_ == 0) become_worker(far_end, parent);
  // A child that stops in the middle of a reply must not stop us.
  const timeval patience{10, 0};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

GphotoWorker::~GphotoWorker() {
  // A proper close gives the camera its buttons back.
  if (!waiting_ && write_message(socket_, {"close"})) readable_within(socket_, 2);
  kill(child_, SIGKILL);
  while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void GphotoWorker::send(const Message& request) {
  if (std::exchange(waiting_, true) || !write_message(socket_, request)) throw CameraFault("The camera has gone.");
}

Message GphotoWorker::receive(double timeout_s) {
  for (const Deadline deadline(timeout_s); !readable_within(socket_, std::min(deadline.left_s(), 0.2));) {
    stop_if_interrupted();
    if (deadline.passed()) throw CameraFault("The camera did not answer for {:.3g} s.", timeout_s);
  }
  auto reply = read_message(socket_);
  if (!reply) throw CameraFault("libgphoto2 crashed.");
  waiting_ = reply->front() == "downloading";
  return *std::move(reply);
}

}  // namespace milkink::capture
