/* A small game for SDL 2, or with -DSDL3 for SDL 3. A square walks, a timer counts, a tone sounds,
   and each click leaves a dot. Its one argument is a list of words that change how it does that. */

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#ifdef SDL3
#define SDL_ENABLE_OLD_NAMES
#include <SDL3/SDL.h>
#define EITHER(two, three) three
typedef float Coordinate;
#else
#include <SDL2/SDL.h>
#define EITHER(two, three) two
typedef int Coordinate;
#endif

enum { WIDTH = 64, HEIGHT = 48, RATE = 22050 };

static const char *words;
static SDL_Window *window;
static SDL_Renderer *renderer;
static SDL_Rect dots[1000];
static int dot_count, room;
static _Atomic int ticks, loaded;

static int has(const char *word) { return strstr(words, word) != NULL; }
static unsigned now(void) { return SDL_GetTicks(); }

static void tone(Sint16 *samples, int count) {
  static long made;
  for (int at = 0; at < count; at++, made++) {
    int is_late = made >= RATE;
    double pitch = is_late && has("sharp") ? 880 : 440;
    double volume = is_late && has("mute") ? 0 : is_late && has("soft") ? 2000 : 8000;
    samples[at] = volume * sin(made * pitch * 2 * M_PI / RATE + has("phase"));
  }
}

#ifdef SDL3
static void mix(void *data, SDL_AudioStream *stream, int wanted, int total) {
  Sint16 samples[8192];
  tone(samples, wanted / 2);
  SDL_PutAudioStreamData(stream, samples, wanted / 2 * 2);
}
static Uint32 tick(void *data, SDL_TimerID id, Uint32 interval) { return ticks++, interval; }
#else
static void mix(void *data, Uint8 *buffer, int length) { tone((Sint16 *)buffer, length / 2); }
static Uint32 tick(Uint32 interval, void *data) { return ticks++, interval; }
static SDL_AudioDeviceID device;
#endif

static void start_sound(void) {
#ifdef SDL3
  SDL_AudioSpec spec = {SDL_AUDIO_S16, 1, RATE};
  SDL_ResumeAudioStreamDevice(SDL_OpenAudioDeviceStream(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, &spec, mix, NULL));
#else
  SDL_AudioSpec spec = {.freq = RATE, .format = AUDIO_S16SYS, .channels = 1, .samples = has("buffer") ? 1024 : 512};
  spec.callback = has("queue") ? NULL : mix;
  device = SDL_OpenAudioDevice(NULL, 0, &spec, NULL, 0);
  SDL_PauseAudioDevice(device, 0);
#endif
}

static void fill(SDL_Rect rect, int red, int green, int blue) {
  if (has("opengl")) {
#define GL(name, ...) ((void (*)(__VA_ARGS__))SDL_GL_GetProcAddress(#name))
    GL(glEnable, unsigned)(0x0c11);
    GL(glScissor, int, int, int, int)(rect.x, HEIGHT - rect.y - rect.h, rect.w, rect.h);
    GL(glClearColor, float, float, float, float)(red / 255., green / 255., blue / 255., 1);
    GL(glClear, unsigned)(0x4000);
  } else if (renderer) {
    SDL_SetRenderDrawColor(renderer, red, green, blue, 255);
    SDL_RenderFillRect(renderer, EITHER(&rect, (&(SDL_FRect){rect.x, rect.y, rect.w, rect.h})));
  } else {
    SDL_FillRect(SDL_GetWindowSurface(window), &rect, red << 16 | green << 8 | blue);
  }
}

static void draw(void) {
  int step = has("fast") ? ticks : ticks / 2;
  fill((SDL_Rect){0, 0, WIDTH, HEIGHT}, 10 + has("tint"), 20 + 60 * room, 90 + 90 * (room == 2 && has("repainted")));
  fill((SDL_Rect){step % 60, 4 + step / 60, 4, 4}, 250, 200, has("diverge") && now() >= 2000 ? 200 : 0);
  if (has("glitch") && now() >= 1500 && (now() < 1600 || has("lasting"))) fill((SDL_Rect){50, 40, 6, 6}, 255, 0, 0);
  for (int at = 0; at < dot_count; at++) fill(dots[at], 255, 255, 255);
  if (has("opengl")) SDL_GL_SwapWindow(window);
  else if (renderer) SDL_RenderPresent(renderer);
  else if (has("rects")) SDL_UpdateWindowSurfaceRects(window, &(SDL_Rect){-5, 0, 99, has("lazy") && now() >= 1000 ? 2 : 99}, 1);
  else SDL_UpdateWindowSurface(window);
}

static void open_chest(void) {
  if (has("pointer")) ((void (*)(void))NULL)();
  if (has("overflow")) open_chest();
  int *gold = has("freed") ? malloc(4) : NULL;
  free(gold);
  *gold = 1;
}

static void *open_aside(void *data) { return open_chest(), NULL; }

static void pace(void) {
  for (;; has("nothing")) for (volatile int step = 0; step < 100; step++) {}
}

/* Each room has a door to the next in another corner. The middle of the first one quits. */
static void click_in_room(int x, int y) {
  int corner = (x < 16 ? 0 : x >= 48 ? 1 : 9) + (y < 12 ? 0 : y >= 36 ? 2 : 9);
  pthread_t thread;
  if (room == 0 && corner == 18) exit(0);
  if (room == 1 && corner == 0 && has("grumble")) printf("BUILDBOT: no door at %d %d\n", x, y);
  if (room == 1 && corner == 0 && has("stuck")) pace();
  if (room == 3 && has("aside")) pthread_create(&thread, NULL, open_aside, NULL), pthread_join(thread, NULL);
  if (room == 3 && has("chest")) open_chest();
  room += corner == room && room < 3;
}

static void handle(SDL_Event *event) {
  Coordinate x, y;
  unsigned buttons = SDL_GetMouseState(&x, &y);
  if (has("rooms") && event->type == SDL_MOUSEBUTTONDOWN) click_in_room(x, y);
  switch (has("rooms") ? 0 : event->type) {
  case SDL_MOUSEBUTTONDOWN:
    printf("%u button %d at %d %d, state %u at %d %d\n", now(), event->button.button, (int)event->button.x,
           (int)event->button.y, buttons, (int)x, (int)y);
    if (has("crash")) abort();
    if (dot_count < 1000) dots[dot_count++] = (SDL_Rect){x + has("askew"), y, 2, 2};
    break;
  case SDL_KEYDOWN:
    printf("%u key %s, held %d, ctrl %d\n", now(), SDL_GetKeyName(EITHER(event->key.keysym.sym, event->key.key)),
           SDL_GetKeyboardState(NULL)[EITHER(event->key.keysym.scancode, event->key.scancode)],
           (SDL_GetModState() & KMOD_CTRL) != 0);
    if (dot_count < 1000) dots[dot_count] = (SDL_Rect){dot_count % WIDTH, 44, 1, 1}, dot_count++;
    break;
  case SDL_TEXTINPUT: printf("%u text %s\n", now(), event->text.text); break;
  case SDL_MOUSEWHEEL: printf("%u wheel %d\n", now(), (int)event->wheel.y); break;
  case SDL_CONTROLLERDEVICEADDED: SDL_GameControllerOpen(event->EITHER(cdevice, gdevice).which); break;
  case SDL_CONTROLLERBUTTONDOWN: printf("%u pad %d\n", now(), event->EITHER(cbutton, gbutton).button); break;
  case SDL_CONTROLLERAXISMOTION:
    if (event->EITHER(caxis, gaxis).value) printf("%u axis %d %d\n", now(), event->EITHER(caxis, gaxis).axis, event->EITHER(caxis, gaxis).value / 1000);
    break;
  }
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;

/* It works for real, then sleeps with the lock held, and signals. */
static void *load(void *data) {
  pthread_mutex_lock(&lock);
  for (volatile long work = 0; work < 30000000 || work % 64 || has("endless"); work++) {}
  usleep(100000);
  pthread_mutex_unlock(&lock);
  thrd_sleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
  pthread_mutex_lock(&lock);
  loaded = 1;
  pthread_cond_signal(&ready);
  pthread_mutex_unlock(&lock);
  sleep(1);
  return NULL;
}

int main(int count, char **arguments) {
  words = arguments[1];
  if (has("chance")) {
    unsigned numbers[2];
    getrandom(numbers, 4, 0);
    fread(numbers + 1, 4, 1, fopen("/dev/urandom", "rb"));
    printf("date %ld, numbers %u %u\n", (long)time(NULL), numbers[0], numbers[1]);
  }
  SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO | (has("pad") ? SDL_INIT_GAMECONTROLLER : 0));
  int flags = has("opengl") ? SDL_WINDOW_OPENGL : 0;
  window = EITHER(SDL_CreateWindow("game", 0, 0, WIDTH, HEIGHT, flags), SDL_CreateWindow("game", WIDTH, HEIGHT, flags));
  if (has("opengl") && !SDL_GL_CreateContext(window)) return puts(SDL_GetError()), 1;
  if (has("renderer")) renderer = EITHER(SDL_CreateRenderer(window, -1, SDL_RENDERER_ACCELERATED), SDL_CreateRenderer(window, NULL));
  SDL_StartTextInput(EITHER(, window));
  if (has("loader")) {
    pthread_t loader;
    pthread_create(&loader, NULL, load, NULL);
    if (has("cancel")) pthread_cancel(loader);
    pthread_mutex_lock(&lock);
    printf("%u locked\n", now());
    while (!loaded) pthread_cond_wait(&ready, &lock);
    printf("%u signalled\n", now());
    pthread_join(loader, NULL);
    printf("%u joined\n", now());
  }
  SDL_AddTimer(50, tick, NULL);
  start_sound();
  for (int has_spoken = 0; !(has("quit") && now() >= 2000);) {
    SDL_Event event;
    while (!has("deaf") && SDL_PollEvent(&event)) handle(&event);
#ifndef SDL3
    for (Sint16 samples[256]; has("queue") && SDL_GetQueuedAudioSize(device) < 4096;) {
      tone(samples, 256);
      SDL_QueueAudio(device, samples, sizeof samples);
    }
#endif
    draw();
    if (now() >= 1200 && !has_spoken++) puts(has("chatty") ? "level two" : "level one");
    while (has("deadlock") && now() >= 1000) pthread_mutex_lock(&lock);
    while (has("hang") && now() >= (has("later") ? 1690 : 1000)) for (volatile int busy = 1; busy;) {}
    if (has("spin")) for (unsigned until = now() + 10; now() < until;) {}
    else if (!has("unpaced")) SDL_Delay(10);
  }
  return 0;
}
