package org.example.durations;

import static org.junit.Assert.assertEquals;

import java.text.ParseException;
import org.junit.Test;

public class DurationsTest {
    @Test
    public void readsEachUnit() throws ParseException {
        assertEquals(90, Durations.toSeconds("90s"));
        assertEquals(120, Durations.toSeconds("2m"));
        assertEquals(3600, Durations.toSeconds("1h"));
    }

    @Test(expected = ParseException.class)
    public void refusesAnUnknownUnit() throws ParseException {
        Durations.toSeconds("3d");
    }
}
