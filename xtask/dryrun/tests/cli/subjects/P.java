// One program in four languages, for laws.rs, which says what each first argument does.
import java.io.*;

public class P {
    public static void main(String[] words) throws Exception {
        if (words[0].equals("echo")) {
            byte[] text = System.in.readAllBytes();
            System.out.write(text);
            System.err.write(text);
            System.out.flush();
            System.exit(Integer.parseInt(words[1]));
        }
        if (words[0].equals("read")) {
            boolean exists = new File(words[1]).exists();
            System.out.print(exists ? new String(new FileInputStream(words[1]).readAllBytes()) : "none\n");
            return;
        }
        int next = new FileInputStream(words[1]).read();
        if (next == 'k') new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
        if (next == 'h') Thread.sleep(60000);
        System.out.println(next == 'w' ? "wrong" : "right");
        System.exit(next == 's' ? 1 : 0);
    }
}
