// jobs.hpp: the job system and the queues between threads of engine.cpp.
#pragma once

#include "gfx.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <vector>

namespace engine
{

template <typename Item> class Channel
{
  public:
    explicit Channel(size_t capacity) : capacity_(capacity)
    {
    }

    void push(Item item)
    {
        std::unique_lock<std::mutex> held(lock_);
        has_room_.wait(held, [&] { return items_.size() < capacity_; });
        items_.push_back(std::move(item));
        held.unlock();
        has_items_.notify_one();
    }

    Item pop()
    {
        std::unique_lock<std::mutex> held(lock_);
        has_items_.wait(held, [&] { return !items_.empty(); });
        Item item = std::move(items_.front());
        bool was_full = items_.size() == capacity_;
        items_.pop_front();
        held.unlock();
        if (was_full)
            has_room_.notify_one();
        return item;
    }

  private:
    const size_t capacity_;
    std::mutex lock_;
    std::condition_variable has_items_, has_room_;
    std::deque<Item> items_;
};

// Counts unfinished jobs. Only the last to finish wakes the waiter.
class Group
{
  public:
    void add()
    {
        unfinished_++;
    }

    void finish()
    {
        std::lock_guard<std::mutex> held(lock_);
        if (--unfinished_ == 0)
            done_.notify_one();
    }

    void wait(double spin_ms = 0)
    {
        for (double end_ms = gfx_now_ms() + spin_ms; unfinished_ && gfx_now_ms() < end_ms;)
            for (int i = 0; i < 1000 && unfinished_; i++)
                continue;
        std::unique_lock<std::mutex> held(lock_);
        done_.wait(held, [&] { return unfinished_ == 0; });
    }

  private:
    std::atomic<int> unfinished_{0};
    std::mutex lock_;
    std::condition_variable done_;
};

// A job costs three locks and a wake.
class Pool
{
  public:
    explicit Pool(int size)
    {
        while (size--)
            workers_.emplace_back([this] { serve(); });
    }

    ~Pool()
    {
        for (size_t i = 0; i < workers_.size(); i++)
            jobs_.push({});
        for (std::thread &worker : workers_)
            worker.join();
    }

    void run(Group &group, std::function<void()> work)
    {
        group.add();
        jobs_.push({&group, std::move(work)});
    }

  private:
    struct Job {
        Group *group; // Null ends a worker.
        std::function<void()> work;
    };

    void serve()
    {
        pthread_setname_np(pthread_self(), "Worker");
        for (Job job = jobs_.pop(); job.group; job = jobs_.pop()) {
            job.work();
            job.group->finish();
        }
    }

    Channel<Job> jobs_{SIZE_MAX};
    std::vector<std::thread> workers_;
};

} // namespace engine
