// The shape of a game engine: Main hands jobs to 40 workers and frames to Render, which hands them
// to Present, with two frames in flight. A frame makes 2,000 lock and wake calls.
//
// Faults go where plan.h puts them. ENGINE_FRAMES sets the length of a run, after which every
// frame's time is printed.
#include "jobs.hpp"
#include "plan.h"
#include "work.h"

#include <cstdio>
#include <cstdlib>
#include <future>

#define INLINED __attribute__((always_inline)) inline

namespace engine
{

constexpr int worker_count = 40, jobs_per_frame = 500, stretch_frames = 30, warm_up_frames = 20;
// Longer than the frames that the queues between the threads can make up for under vsync.
constexpr double fault_ms = 100;

// In turns rather than in time, so that whatever slows the program shows.
constexpr int job_turns = 8000, logic_turns = 1500000, culling_turns = 600000;

template <typename Body> struct Solver {
    INLINED void relax(double ms)
    {
        BURN_MS(ms);
    }
    INLINED void step(double ms)
    {
        relax(ms);
    }
};
struct Cloth;

struct Terrain {
    INLINED static void decompress()
    {
        BURN_MS(fault_ms * 1.5);
    }
};

struct Scripts {
    INLINED static void collect_garbage()
    {
        BURN_MS(fault_ms);
    }
};

struct Crowd {
    INLINED static void plan_routes()
    {
        BURN_MS(fault_ms);
    }
};

struct Particles {
    INLINED static void collide()
    {
        BURN_MS(25);
    }
};

class Game
{
  public:
    explicit Game(int frames) : frames_(frames), presented_ms_(frames)
    {
    }

    void play()
    {
        std::promise<void> opened;
        std::thread presenter([&] { present(opened); });
        opened.get_future().wait();
        std::thread renderer([&] { render(); });
        pthread_setname_np(pthread_self(), "Main");
        for (int frame = 0; frame < frames_; frame++) {
            update(frame);
            simulated_.push(frame);
        }
        renderer.join();
        presenter.join();
    }

    void print_frame_times() const
    {
        for (int i = warm_up_frames; i < frames_; i++)
            std::printf("frame_ms %.4f\n", presented_ms_[i] - presented_ms_[i - 1]);
    }

  private:
    __attribute__((noinline)) void compile_material()
    {
        for (double end_ms = gfx_now_ms() + fault_ms * 0.7; gfx_now_ms() < end_ms;)
            gfx_compile(gfx_);
    }

    __attribute__((noinline)) static void write_checkpoint()
    {
        write_to_disk(fault_ms);
        STAY_ON_STACK();
    }

    static void animate()
    {
        BURN_TURNS(job_turns);
    }

    // The long job ends first; the short ones that it releases wake the waiter.
    void route_crowd()
    {
        Crowd::plan_routes();
        for (int i = 0; i < 8; i++)
            pool_.run(jobs_, [] { BURN_MS(0.3); });
    }

    void plant(int frame)
    {
        if (planned(frame, "chain-compile"))
            pool_.run(jobs_, [this] { compile_material(); });
        if (planned(frame, "chain-cpu"))
            pool_.run(jobs_, [] { Solver<Cloth>().step(fault_ms); });
        if (planned(frame, "chain-io"))
            pool_.run(jobs_, write_checkpoint);
        if (planned(frame, "spin-then-sleep"))
            pool_.run(jobs_, [] { Scripts::collect_garbage(); });
        if (planned(frame, "not-last"))
            pool_.run(jobs_, [this] { route_crowd(); });
        if (planned(frame, "stretch"))
            stretch_end_ = frame + stretch_frames;
        if (frame < stretch_end_)
            pool_.run(jobs_, [] { Particles::collide(); });
    }

    __attribute__((noinline)) static void run_logic()
    {
        BURN_TURNS(logic_turns);
    }

    void update(int frame)
    {
        if (planned(frame + 2, "frame-earlier"))
            pool_.run(streaming_, [] { Terrain::decompress(); });
        run_logic();
        for (int i = 0; i < jobs_per_frame; i++)
            pool_.run(jobs_, animate);
        plant(frame);
        jobs_.wait(planned(frame, "spin-then-sleep") ? fault_ms * 0.6 : 0);
        if (planned(frame, "frame-earlier"))
            streaming_.wait();
    }

    void render()
    {
        pthread_setname_np(pthread_self(), "Render");
        for (int i = 0; i < frames_; i++) {
            int frame = simulated_.pop();
            BURN_TURNS(culling_turns);
            rendered_.push(frame);
        }
    }

    void present(std::promise<void> &opened)
    {
        pthread_setname_np(pthread_self(), "Present");
        gfx_options options{};
        options.title = "engine";
        gfx_ = gfx_open(&options);
        gfx_begin_frame(gfx_);
        gfx_draw(gfx_, 1);
        gfx_wait_idle(gfx_);
        opened.set_value();
        for (int i = 0; i < frames_; i++) {
            rendered_.pop();
            if (i)
                gfx_begin_frame(gfx_);
            gfx_draw(gfx_, 1);
            gfx_present(gfx_);
            presented_ms_[i] = gfx_now_ms();
        }
        gfx_close(gfx_);
    }

    const int frames_;
    std::vector<double> presented_ms_;
    int stretch_end_ = 0;
    gfx *gfx_ = nullptr;
    Channel<int> simulated_{1}, rendered_{1};
    Group jobs_, streaming_;
    Pool pool_{worker_count};
};

} // namespace engine

int main(int argc, char **argv)
{
    const char *length = std::getenv("ENGINE_FRAMES");
    int frames =
        length ? static_cast<int>(std::strtol(length, nullptr, 10)) : plan_faults(argc, argv);
    calibrate_burning();
    engine::Game game(frames);
    game.play();
    if (length)
        game.print_frame_times();
    return 0;
}
