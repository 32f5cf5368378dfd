"""Made-up programs, as Nsight Systems would export them. Each plants one known fault."""
from traces.nsys_builder import MS, US, Export

PID = 4242
FRAMES = 60
BAD = 30  # The frame with the fault.
LAB = "isaaclab."


def game(name="game", **schema):
    out = Export(**schema)
    out.process(PID, name)
    return out, out.thread(PID, PID, "Main")


def vulkan(workloads=range(FRAMES + 1), **schema):
    """10 ms frames with 4 ms of GPU work. A worker compiles for 30 ms in the bad one."""
    out, main = game("/opt/game/game", **schema)
    worker = out.thread(PID, PID + 1, "Worker")
    stack = [("0x7f00", "/usr/lib/libnvidia-glcore.so"), ("Material::Load", "/opt/game/game")]
    now = 1000 * MS
    for frame in range(FRAMES + 1):
        now = out.zone(main, "Simulate", now, 9 * MS)
        if frame == BAD:
            out.call("VULKAN_API", worker, "vkCreateGraphicsPipelines", now, 30 * MS - 20 * US,
                     eventClass=60)
            for time in range(now + MS // 2, now + 29 * MS, MS):
                out.sample(worker, time, stack)
            out.off_cpu(main, now + US, now + 30 * MS - US)
            now = out.call("OSRT_API", main, "pthread_cond_wait", now, 30 * MS, eventClass=27)
        now = out.call("VULKAN_API", main, "vkQueueSubmit", now, MS // 2, eventClass=53,
                       correlationId=frame + 1)
        if frame in workloads:
            work = {"correlationId": frame + 1, "gpu": 0, "contextId": 1, "eventClass": 54}
            out.call("VULKAN_WORKLOAD", main, "vkQueueSubmit", now + MS, 4 * MS, **work)
            for label, start, length in (("Scene", 1, 4), ("Shadows", 1, 3)):
                out.call("VULKAN_WORKLOAD", main, "label", now + start * MS, length * MS,
                         textId=out.string(label), **work)
        now = out.call("VULKAN_API", main, "vkQueuePresentKHR", now, MS // 2, eventClass=53)
    return out


def direct3d12(present_tables=("DXGI_API",)):
    """10 ms frames with 3 ms of GPU work. A pipeline takes 25 ms in the bad one."""
    out, main = game("C:\\Games\\game.exe")
    now = 1000 * MS
    for frame in range(FRAMES + 1):
        out.add("D3D12_PIX_DEBUG_API", start=now, end=now + 9 * MS, globalTid=main,
                nameId=out.string("PIXBeginEvent"), textId=out.string("Record"))
        now += 9 * MS
        if frame == BAD:
            now = out.call("DX12_API", main, "ID3D12Device::CreateGraphicsPipelineState", now,
                           25 * MS, eventClass=59)
        link = {"correlationId": frame + 1, "longContextId": 77}
        now = out.call("DX12_API", main, "ID3D12CommandQueue::ExecuteCommandLists", now, MS // 2,
                       eventClass=41, **link)
        out.call("DX12_WORKLOAD", main, "ID3D12CommandQueue::ExecuteCommandLists", now + MS,
                 3 * MS, eventClass=92, gpu=0, **link)
        out.call("DX12_WORKLOAD", main, "marker", now + MS, 2 * MS, eventClass=42, gpu=0,
                 textId=out.string("Lighting"), **link)
        for table in present_tables:
            out.call(table, main, "IDXGISwapChain1::Present1", now, MS // 2)
        now += MS // 2
    return out


def wddm_packet(out, thread, context, sequence, queued, start, length, engine=1):
    packet = {"gpu": 0, "context": context, "packetType": 0, "engineType": engine}
    for edge, time in (("START", queued), ("STOP", start + length)):
        out.add(f"WDDM_QUEUE_PACKET_{edge}_EVENTS", start=time, end=time, globalTid=thread,
                submitSequence=sequence, **packet)
    # The kernel, not the program, starts and stops work on the hardware.
    system = out.thread(4, 8, "System")
    out.add("WDDM_DMA_PACKET_START_EVENTS", start=start, end=start, globalTid=system,
            ulQueueSubmitSequence=sequence, uliSubmissionId=sequence + 500,
            queuePacketContext=context, **packet)
    out.add("WDDM_DMA_PACKET_STOP_EVENTS", start=start + length, end=start + length,
            globalTid=system, ulQueueSubmitSequence=sequence, uliCompletionId=sequence + 500,
            **packet)


def direct3d11(evictions=0):
    """Presents and WDDM packets alone: 10 ms frames, and 9.5 ms of GPU work or 40 when bad."""
    out, main = game("game.exe")
    out.process(900, "dwm.exe")
    desktop = out.thread(900, 901, "DWM Compositor")
    now = 1000 * MS
    for frame in range(FRAMES + 1):
        work = 40 * MS if frame == BAD else 9500 * US
        wddm_packet(out, main, 11, frame + 1, now + 100 * US, now + 200 * US, work)
        wddm_packet(out, desktop, 22, frame + 1, now, now + work + 250 * US, 100 * US)
        for n in range(evictions if frame == BAD else 0):
            out.add("WDDM_EVICT_ALLOCATION_EVENTS", start=now + MS + n, end=now + MS + n,
                    globalTid=main, gpu=0)
        now = out.call("DXGI_API", main, "IDXGISwapChain::Present", now + MS, work - MS // 2)
    return out


def opengl_readback():
    """Each 12 ms frame maps a pixel buffer, and so waits 6 ms for the read into it."""
    out, main = game()
    now = 1000 * MS
    for frame in range(FRAMES + 1):
        now += 5 * MS
        link = 2 * frame + 1
        now = out.call("OPENGL_API", main, "glDrawElements", now, 250 * US, correlationId=link)
        out.call("OPENGL_WORKLOAD", main, "glDrawElements", now, 5 * MS, correlationId=link,
                 gpu=0, contextId=1)
        out.add("KHR_DEBUG_EVENTS", start=now, end=now + 5 * MS, eventClass=63, globalTid=main,
                textId=out.string("Terrain"), correlationId=link, context=1)
        out.call("OPENGL_WORKLOAD", main, "glReadPixels", now + 5 * MS, 1200 * US,
                 correlationId=link + 1, gpu=0, contextId=1)
        now = out.call("OPENGL_API", main, "glReadPixels", now, 250 * US, correlationId=link + 1)
        now = out.call("OPENGL_API", main, "glMapBufferRange", now, 6 * MS)
        now = out.call("OPENGL_API", main, "glXSwapBuffers", now, MS // 2)
    return out


def cuda_without_frames():
    """In 100 ms: one zone of 60 with a 20 ms wait for a 20 ms kernel, and one of 40."""
    out, main = game("python3")
    start = 1000 * MS
    out.zone(main, "Solve", start, 60 * MS)
    now = out.cuda(main, "cudaLaunchKernel_v7000", start + 10 * MS, 10 * US, correlation=5)
    out.kernel(main, "relax", now, 20 * MS, correlation=5)
    out.cuda(main, "cudaDeviceSynchronize_v3020", now, 20 * MS, correlation=6)
    out.add("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", start=now, end=now + 20 * MS, syncType=4,
            correlationId=6, globalPid=main >> 24 << 24, deviceId=0, streamId=7)
    out.zone(main, "Write results", start + 60 * MS, 40 * MS)
    return out


def lab_step(out, main, now, step):
    """One environment step of 20 ms. Physics ends with an 8 ms wait for its kernel."""
    out.zone(main, LAB + "envs.manager_based_rl_env.ManagerBasedRLEnv.step", now, 20 * MS,
             domainId=1)
    out.zone(main, LAB + "sim.simulation_context.SimulationContext.step", now, 10 * MS, domainId=2)
    launched = out.cuda(main, "cudaLaunchKernel_v7000", now + MS, 10 * US, correlation=step + 1)
    out.kernel(main, "solve_contacts", launched, 8 * MS - 20 * US, correlation=step + 1)
    out.cuda(main, "cudaStreamSynchronize_v3020", launched, 8 * MS, correlation=100_000 + step)
    now = out.zone(main, LAB + "sensors.camera.camera.Camera.update", now + 10 * MS, 4 * MS,
                   domainId=3)
    out.zone(main, LAB + "envs.manager_based_env.ManagerBasedEnv._reset_idx", now, 2 * MS,
             domainId=1)
    manager = LAB + "managers.observation_manager.ObservationManager."
    out.zone(main, manager + "reset", now, MS, domainId=4)
    out.zone(main, manager + "compute", now + 2 * MS, 3 * MS, domainId=4)
    return now + 6 * MS


def isaac_lab(iterations=4, steps=24):
    """A headless training job: 2 ms to choose actions, and 240 ms of learning an iteration."""
    out, main = game("python3")
    now = out.zone(main, LAB + "envs.manager_based_rl_env.ManagerBasedRLEnv.__init__", 0,
                   9000 * MS, domainId=1)
    begun = now
    for step in range(iterations * steps):
        now = out.zone(main, "rsl_rl.algorithms.ppo.PPO.act", now, 2 * MS, domainId=5)
        now = lab_step(out, main, now, step)
        if step % steps == steps - 1:
            now = out.zone(main, "rsl_rl.algorithms.ppo.PPO.update", now, 240 * MS, domainId=5)
    out.zone(main, "rsl_rl.runners.on_policy_runner.OnPolicyRunner.learn", begun, now - begun,
             domainId=5)
    return out
