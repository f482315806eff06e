// The C runtime from C#, by P/Invoke. Copy this file into your game, with ddz.c built as the library "ddz".

using System;
using System.Runtime.InteropServices;
using System.Text;

// ddz_position of ddz.h, field for field. Any but Hand may be null.
[StructLayout(LayoutKind.Sequential)]
public struct DdzPosition
{
    [MarshalAs(UnmanagedType.LPUTF8Str)]
    public string Hand, Moves, Bids, Bottom, Rules, Role, Played, Left, ToBeat, ToBeatBy, Bombs, Allowed, Wild,
        Handicap, Stake;
    IntPtr canPlay, context; // these stay null, so list the legal moves in Allowed instead
}

public sealed class DdzRobot : IDisposable
{
#if UNITY_IOS && !UNITY_EDITOR
    const string Library = "__Internal";
#else
    const string Library = "ddz";
#endif
    const int RobotSize = 64, MoveSize = 32, ErrorSize = 160; // RobotSize exceeds sizeof(ddz_robot)

    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
    static extern int ddz_open(IntPtr robot, IntPtr weights, UIntPtr size, [Out] byte[] error);

    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
    static extern int ddz_act(IntPtr robot, [In] ref DdzPosition position, [Out] byte[] move, [Out] byte[] error);

    // The ddz_robot and then its weights, where the garbage collector cannot move them.
    IntPtr robot;

    public DdzRobot(byte[] weights)
    {
        var error = new byte[ErrorSize];
        robot = Marshal.AllocHGlobal(RobotSize + weights.Length);
        Marshal.Copy(weights, 0, robot + RobotSize, weights.Length);
        if (ddz_open(robot, robot + RobotSize, (UIntPtr)weights.Length, error) == 0) return;
        Dispose();
        throw new ArgumentException(Text(error));
    }

    // Returns "pass", a bid such as "bid 2", or cards such as "33344".
    public string Act(DdzPosition position)
    {
        byte[] move = new byte[MoveSize], error = new byte[ErrorSize];
        if (ddz_act(robot, ref position, move, error) != 0) throw new ArgumentException(Text(error));
        return Text(move);
    }

    public void Dispose()
    {
        Marshal.FreeHGlobal(robot);
        robot = IntPtr.Zero;
    }

    static string Text(byte[] bytes) => Encoding.UTF8.GetString(bytes, 0, Array.IndexOf(bytes, (byte)0));
}
