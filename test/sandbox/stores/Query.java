import java.sql.DriverManager;
import java.util.StringJoiner;

/** Prints the rows of a query: java Query.java JDBC_URL SQL */
public class Query {
    public static void main(String[] args) throws Exception {
        try (var connection = DriverManager.getConnection(args[0])) {
            var rows = connection.createStatement().executeQuery(args[1]);
            while (rows.next()) {
                var line = new StringJoiner("|");
                for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                    line.add(rows.getString(column));
                }
                System.out.println(line);
            }
        }
    }
}
