// A game for Mono and .NET, which plants one event every few frames and prints "FRAME EVENT" for each.
// Usage: Game.exe SEED ROUNDS. A comment that starts with @ marks the line to blame.
using System;
using System.Diagnostics;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Threading;

namespace Quest {
class Node {
    public Node Next;
    public object Item;
}

static class Native {
    const string Sdl = "libSDL2-2.0.so.0";
    [DllImport(Sdl)] public static extern int SDL_Init(int flags);
    [DllImport(Sdl)] public static extern IntPtr SDL_CreateWindow(string title, int x, int y, int w, int h, int flags);
    [DllImport(Sdl)] public static extern IntPtr SDL_GL_CreateContext(IntPtr window);
    [DllImport(Sdl)] public static extern void SDL_GL_SwapWindow(IntPtr window);
    [DllImport("libc.so.6")] public static extern int usleep(int microseconds);
    [DllImport("libz.so.1")] public static extern int compress(byte[] to, ref long room, byte[] from, long size);
}

static class Game {
    static readonly string[] Events = {
        "slow", "collect", "allocate", "sleep", "native", "worker", "worker-collect", "compile"};
    static readonly AutoResetEvent Asked = new AutoResetEvent(false), Done = new AutoResetEvent(false);
    static readonly Stopwatch Clock = Stopwatch.StartNew();
    static readonly byte[] Noise = new byte[2 << 20], Packed = new byte[3 << 20];
    static readonly bool OnMono = Type.GetType("Mono.Runtime") != null;
    static volatile bool collecting;
    static Node world, sparks;
    static uint state = 1;

    static void Animate(int ms) {
        for (long end = Clock.ElapsedMilliseconds + ms; Clock.ElapsedMilliseconds < end;)
            for (int i = 0; i < 20000; i++) state = state * 31 + 7;
    }

    static void FindPath(int ms) {
        for (long end = Clock.ElapsedMilliseconds + ms; Clock.ElapsedMilliseconds < end;) {
            for (int i = 0; i < 200000; i++) state = state * 1664525 + (state >> 7); // @slow
        }
    }

    static void Decode(int ms) {
        for (long end = Clock.ElapsedMilliseconds + ms; Clock.ElapsedMilliseconds < end;) {
            for (int i = 0; i < 200000; i++) state = state * 22695477 + (state >> 9); // @worker
        }
    }

    // Small objects that stay alive fill Mono's nursery. On .NET, large ones bring on a full collection.
    static void SpawnSparks() {
        for (int before = GC.CollectionCount(0); GC.CollectionCount(0) == before;) {
            for (int i = 0; i < (OnMono ? 1000 : 1); i++) sparks = OnMono ? new Node {Next = sparks} : new Node {Item = new byte[90000]}; // @allocate
        }
        sparks = null;
    }

    static void Load() {
        while (Asked.WaitOne()) {
            if (collecting)
                GC.Collect(); // @worker-collect
            else
                Decode(60);
            collecting = false;
            Done.Set();
        }
    }

    static DynamicMethod Script() {
        var method = new DynamicMethod("Script", typeof(int), new[] {typeof(int)});
        ILGenerator code = method.GetILGenerator();
        for (int i = 0; i < 1500; i++) {
            Label next = code.DefineLabel();
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldc_I4, i);
            code.Emit(OpCodes.Blt, next);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Call, typeof(Math).GetMethod("Abs", new[] {typeof(int)}));
            code.Emit(OpCodes.Starg_S, (byte)0);
            code.MarkLabel(next);
        }
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ret);
        return method;
    }

    static void Play(string planted, DynamicMethod script) {
        long room = Packed.Length;
        if (planted == "slow") {
            FindPath(60);
        } else if (planted == "collect") {
            GC.Collect(); // @collect
        } else if (planted == "allocate") {
            SpawnSparks();
        } else if (planted == "sleep") {
            Native.usleep(60000); // @sleep
        } else if (planted == "native") {
            Native.compress(Packed, ref room, Noise, Noise.Length); // @native
        } else if (planted == "compile") {
            ((Func<int, int>)script.CreateDelegate(typeof(Func<int, int>)))(1); // @compile
        } else if (planted != null) {
            collecting = planted == "worker-collect";
            Asked.Set();
            while (collecting) Animate(1);
            Done.WaitOne();
        }
    }

    static void Main(string[] args) {
        System.Runtime.GCSettings.LatencyMode = System.Runtime.GCLatencyMode.Batch;
        var random = new Random(int.Parse(args[0]));
        var plan = new string[Events.Length * int.Parse(args[1]) * 10 + 40];
        var scripts = new DynamicMethod[plan.Length];
        for (int slot = 0; 10 * slot + 40 < plan.Length; slot++) {
            int frame = 30 + 10 * slot + random.Next(4);
            plan[frame] = Events[(slot * 3 + int.Parse(args[0])) % Events.Length];
            scripts[frame] = plan[frame] == "compile" ? Script() : null;
            Console.WriteLine(frame + " " + plan[frame]);
        }
        random.NextBytes(Noise);
        for (int i = 0; i < 1500000; i++) world = new Node {Next = world, Item = new object()};
        new Thread(Load) {Name = "loader", IsBackground = true}.Start();
        foreach (string planted in Events) Play(planted, Script());

        Native.SDL_Init(0x20);
        IntPtr window = Native.SDL_CreateWindow("Quest", 0, 0, 64, 64, 2);
        Native.SDL_GL_CreateContext(window);
        for (int frame = 0; frame < plan.Length; frame++) {
            Animate(8);
            Play(plan[frame], scripts[frame]);
            Native.SDL_GL_SwapWindow(window);
        }
    }
}
}
