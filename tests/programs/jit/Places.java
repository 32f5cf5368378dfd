// Calls fsync from many lines, prints "FUNCTION FILE LINE" for each, and is then killed.
package programs.jit;

import java.io.File;
import java.io.FileInputStream;

public class Places {
    static FileInputStream file;
    static int calls, period = 1;

    static void stop() throws Exception {
        if (++calls % period != 0) return;
        StackTraceElement caller = new Throwable().getStackTrace()[1];
        System.out.println(caller.getClassName() + "." + caller.getMethodName() + " "
            + caller.getFileName() + " " + caller.getLineNumber());
        file.getFD().sync();
        // Hundreds of new stacks in a few milliseconds would fill the ring.
        for (long end = System.nanoTime() + 1000000; System.nanoTime() < end; ) continue;
    }

    static class Room {
        static void open(int door) throws Exception {
            if (door == 1) stop();
            else stop();
        }

        static int enter(int turn) throws Exception {
            if (turn % 3 == 0) stop();
            for (int door = 0; door < turn % 4; door++) open(door);
            stop();
            return turn * 1664525 + 1013904223;
        }
    }

    public static void main(String[] args) throws Exception {
        file = new FileInputStream(new File(Places.class.getResource("Places.class").toURI()));
        for (int i = 0, turn = 1; i < 300000; i++) {
            // At first it is all interpreted.
            period = i < 30 ? 1 : 5003;
            turn = Room.enter(turn >>> 3);
            stop();
        }
        new ProcessBuilder("sh", "-c", "kill -KILL $PPID").start().waitFor();
    }
}
